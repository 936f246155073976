/* For the callers that do not use src/os yet. */
#pragma once

#include "os/clock.h"

#include <time.h>
