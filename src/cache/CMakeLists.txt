# The cache of optimized shaders, in memory and on disk, and that of parsed ones.
add_library(vkhone_cache STATIC cache.c disk.c entry.c folder.c index.c memory.c parses.c store.c)
target_link_libraries(vkhone_cache PUBLIC vkhone_host)
