#include "os/terminal.h"

#include "os/windows/convert.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>

/* The C library's own parser of command lines, which no header declares. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier, cert-*, readability-identifier-naming) */
int __cdecl __wgetmainargs(int *count, wchar_t ***words, wchar_t ***variables, int expand, int *new_mode);

static UINT usual_code_page;

static void restore_console(void) {
    (void)fflush(NULL);
    SetConsoleOutputCP(usual_code_page);
}

char **terminal_start(char **arguments) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    (void)setvbuf(stderr, NULL, _IONBF, 0); /* which it is only on a console */
    usual_code_page = GetConsoleOutputCP();
    if (usual_code_page && atexit(restore_console) == 0)
        SetConsoleOutputCP(CP_UTF8);

    int count = 0;
    wchar_t **words = NULL;
    __wgetmainargs(&count, &words, &(wchar_t **){0}, false, &(int){0});
    char **narrow = calloc((size_t)count + 1, sizeof *narrow);
    for (int i = 0; narrow && i < count; i++)
        narrow[i] = narrow_text(words[i]);
    return narrow && count ? narrow : arguments;
}

bool terminal_is(enum standard_stream stream) {
    HANDLE handle = handle_of(file_standard(stream));
    DWORD mode = 0;
    return GetConsoleMode(handle, &mode) &&
           (stream == STANDARD_INPUT || SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING));
}

/* A console gives nothing until the line is whole. */
static bool console_has_line(HANDLE console) {
    INPUT_RECORD events[256];
    DWORD count = 0;
    PeekConsoleInputW(console, events, ARRAYSIZE(events), &count);
    for (DWORD i = 0; i < count; i++) {
        const KEY_EVENT_RECORD *key = &events[i].Event.KeyEvent;
        if (events[i].EventType == KEY_EVENT && key->bKeyDown && key->uChar.UnicodeChar == L'\r')
            return true;
    }
    return false;
}

bool terminal_has_input(void) {
    HANDLE handle = handle_of(file_standard(STANDARD_INPUT));
    DWORD waiting = 0;
    if (GetConsoleMode(handle, &(DWORD){0}))
        return console_has_line(handle);
    return !PeekNamedPipe(handle, NULL, 0, NULL, &waiting, NULL) || waiting;
}

/* Writing to a closed pipe only ever fails here. */
void terminal_survive_closed_pipes(void) {
}
