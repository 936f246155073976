#include "os/windows/process/spawn.h"

#include "os/strings.h"

#include <string.h>

const char null_device_path[] = "//./NUL";
char *const process_shell[2] = {"cmd.exe", "/c"};

/* Quotes as the C library unquotes: backslashes are doubled only where a quote follows them. */
static char *put_word(char *out, const char *word) {
    size_t length = strlen(word);
    if (length && !strpbrk(word, " \t\n\v\"&|<>^()"))
        return (char *)memcpy(out, word, length + 1) + length;
    *out++ = '"';
    for (size_t backslashes = 0;; word++) {
        if (*word == '"' || !*word) {
            backslashes += *word == '"';
            out = (char *)memset(out, '\\', backslashes) + backslashes;
        }
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        *out++ = *word;
    }
    *out++ = '"';
    return out;
}

static char *command_line(char *const *words) {
    /* The shell reads its command by rules of its own. With /s, it only strips the outer quotes. */
    if (strcmp(words[0], process_shell[0]) == 0 && words[1] && strcmp(words[1], process_shell[1]) == 0 &&
        words[2] && !words[3])
        return string_printf("%s /s %s \"%s\"", words[0], words[1], words[2]);
    size_t size = 0;
    for (char *const *word = words; *word; word++)
        size += 2 * strlen(*word) + sizeof "\"\"";
    char *line = calloc(size + 1, 1);
    if (!line)
        return NULL;
    char *out = put_word(line, words[0]);
    with_replaced(line, '/', '\\');
    while (*++words) {
        *out++ = ' ';
        out = put_word(out, *words);
    }
    return line;
}

static int set_variables(const char *const *variables) {
    int error = 0;
    for (; !error && variables && *variables; variables++) {
        wchar_t *name = wide_text(*variables), *equals = name ? wcschr(name, L'=') : NULL;
        if (equals)
            *equals = L'\0';
        error = name ? error_of(SetEnvironmentVariableW(name, equals ? equals + 1 : NULL)) : ENOMEM;
        free(name);
    }
    return error;
}

/* Gives a handle for the child to inherit, or NULL if there is no such stream to share. */
static int open_stream(enum standard_stream stream, const char *path, HANDLE *inherited) {
    struct file file = file_standard(stream);
    int error = 0;
    if (path)
        error = stream == STANDARD_INPUT ? file_open(&file, path, FILE_READ)
                                         : windows_open(&file, path, APPENDING_ACCESS, CREATE_ALWAYS, 0);
    if (!error && handle_of(file) && handle_of(file) != INVALID_HANDLE_VALUE)
        DuplicateHandle(GetCurrentProcess(), handle_of(file), GetCurrentProcess(), inherited, 0, true,
                        DUPLICATE_SAME_ACCESS | (path ? DUPLICATE_CLOSE_SOURCE : 0));
    return error;
}

/* The child copies our environment, so the request's variables are ours for the moment. */
static int create(const struct process_request *request, STARTUPINFOW *streams,
                  PROCESS_INFORMATION *started) {
    char *narrow_line = command_line(request->arguments);
    wchar_t *line = wide_text(narrow_line), *folder = wide_path(request->folder);
    wchar_t *usual_variables = GetEnvironmentStringsW();
    int error =
        line && usual_variables && (folder || !request->folder) ? set_variables(request->variables) : ENOMEM;
    /* A group of its own gets no Ctrl-C. A crash that waits in a dialog would pass for a hang. */
    DWORD flags = CREATE_SUSPENDED | (request->unattended ? CREATE_NEW_PROCESS_GROUP : 0);
    UINT usual_mode = SetErrorMode(GetErrorMode() | (request->unattended ? SEM_NOGPFAULTERRORBOX : 0));
    if (!error)
        error = error_of(CreateProcessW(NULL, line, NULL, NULL, true, flags, NULL, folder, streams, started));
    SetErrorMode(usual_mode);
    if (usual_variables) {
        SetEnvironmentStringsW(usual_variables);
        FreeEnvironmentStringsW(usual_variables);
    }
    free(folder);
    free(line);
    free(narrow_line);
    return error;
}

int spawn_suspended(const struct process_request *request, PROCESS_INFORMATION *started) {
    STARTUPINFOW streams = {.cb = sizeof streams, .dwFlags = STARTF_USESTDHANDLES};
    const char *paths[] = {request->input, request->output, request->errors};
    HANDLE *handles[] = {&streams.hStdInput, &streams.hStdOutput, &streams.hStdError};
    int error = 0;
    for (enum standard_stream stream = STANDARD_INPUT; !error && stream <= STANDARD_ERROR; stream++)
        error = open_stream(stream, paths[stream], handles[stream]);
    error = error ? error : create(request, &streams, started);
    for (size_t i = 0; i < ARRAYSIZE(handles); i++)
        if (*handles[i])
            CloseHandle(*handles[i]);
    return error;
}
