#include "os/terminal.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

char **terminal_start(char **arguments) {
    return arguments;
}

bool terminal_is(enum standard_stream stream) {
    return isatty((int)file_standard(stream).handle);
}

bool terminal_has_input(void) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

void terminal_survive_closed_pipes(void) {
    signal(SIGPIPE, SIG_IGN);
}
