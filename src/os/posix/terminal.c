#include "os/terminal.h"

#include <signal.h>
#include <unistd.h>

bool terminal_is(enum standard_stream stream) {
    return isatty((int)file_standard(stream).handle);
}

void terminal_survive_closed_pipes(void) {
    signal(SIGPIPE, SIG_IGN);
}
