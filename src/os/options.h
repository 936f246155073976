/* getopt_long, which glibc, musl and mingw-w64 all have in the same form. */
#pragma once

#include <getopt.h>
