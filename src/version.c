#include "vkhone.h"

#include "build_id.h"

const char *vkhone_version(void) {
    return VKHONE_VERSION;
}

const char *vkhone_build_id(void) {
    return VKHONE_BUILD_ID;
}
