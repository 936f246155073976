/* optimize [PASSES] < in.spv > out.spv: the library's whole life cycle. */
#include <vkhone.h>

#include <stdio.h>

int main(int argc, char **argv) {
    static uint32_t input[1 << 20];
    size_t size = fread(input, 1, sizeof input, stdin);
    if (!feof(stdin)) {
        fputs("cannot read the module, or it has 4 MiB or more\n", stderr);
        return 1;
    }

    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.passes = argc > 1 ? argv[1] : "default";
    vkhone_result *result = vkhone_optimize(input, size, &options);

    /* Whatever goes wrong, the original is still there to be used. */
    const uint32_t *code = input;
    if (vkhone_result_status(result) == VKHONE_OK)
        code = vkhone_result_code(result, &size);
    else
        fprintf(stderr, "left as it was: %s\n", vkhone_result_reason(result));
    fputs(vkhone_result_warnings(result), stderr);

    size_t written = fwrite(code, 1, size, stdout);
    vkhone_result_destroy(result);
    return written != size || fflush(stdout) != 0;
}
