# Run at build time: writes OUTPUT, a header that names VERSION and a hash of SOURCES.
set(hashes "")
foreach(source IN LISTS SOURCES)
    file(SHA256 "${source}" hash)
    string(APPEND hashes "${hash}")
endforeach()
string(SHA256 id "${VERSION}${hashes}")
string(SUBSTRING "${id}" 0 32 id)
file(WRITE "${OUTPUT}" "#define VKHONE_VERSION \"${VERSION}\"\n#define VKHONE_BUILD_ID \"${id}\"\n")
