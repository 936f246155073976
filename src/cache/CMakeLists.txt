# The cache of optimized shaders, in memory and on disk.
add_library(vkhone_cache STATIC cache.c disk.c entry.c folder.c memory.c)
target_link_libraries(vkhone_cache PUBLIC vkhone_host)
