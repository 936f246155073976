/* vkhone register and vkhone unregister: keep the layer's entries in the registry of Windows. */
#include "cli/launch/installation.h"
#include "cli/support/command.h"
#include "cli/support/console.h"
#include "os/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MACHINE
};

static const struct command_option options[] = {
    [MACHINE] = {"--machine", NULL, NULL,
                 "For every user, and for programs that run as administrator. It needs an administrator"},
};

/* The entries of other installations go too, since the loader would take whichever it found first. */
static int update(struct job *job, struct layer_list list, bool add) {
    string_vector old = registered_manifests(job, list);
    const char *own = own_manifest(job, list);
    int error = 0;
    for (uint32_t i = 0; !error && i < old.count; i++)
        if (!(error = layer_list_remove(list, old.items[i])) && !(add && file_is_same(old.items[i], own)))
            printf("removed %s\n", printable(job, old.items[i]));
    if (!error && add && file_exists(own) && !(error = layer_list_add(list, own)))
        printf("registered %s\n", printable(job, own));
    return error;
}

static int update_all(const struct invocation *invocation, bool add) {
    struct job *job = invocation->job;
    if (invocation->operand_count)
        return usage_error(invocation, "unexpected '%s'", invocation->operands[0]);
    if (!loader_facts.has_registry) {
        say_error(
            "only Windows has a registry. Here, 'vkhone doctor' says how the loader can find the layer");
        return EXIT_FAILURE;
    }
    const char *manifest = own_manifest(job, (struct layer_list){.is_implicit = true});
    if (add && !file_exists(manifest)) {
        say_error("%s is missing; keep vkhone's bin and share folders together", manifest);
        return EXIT_FAILURE;
    }
    bool is_for_machine = option_value(invocation, MACHINE);
    int error = 0;
    for (int is_32_bit = 0; is_32_bit < 2; is_32_bit++)
        for (int is_implicit = 0; !error && is_implicit < 2; is_implicit++)
            error = update(job, (struct layer_list){is_for_machine, is_implicit, is_32_bit}, add);
    if (error == EILSEQ)
        say_error("the Vulkan loader cannot read this path from the registry; move vkhone to one with only "
                  "ASCII characters");
    else if (error)
        say_error("cannot change the registry: %s%s", error_text(error),
                  error == EACCES && is_for_machine ? "; run this as administrator" : "");
    else if (add && !is_for_machine && loader_distrusts_user())
        say("programs that run as administrator, as this one does, need 'vkhone register --machine'");
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_register(const struct invocation *invocation) {
    return update_all(invocation, true);
}

static int run_unregister(const struct invocation *invocation) {
    return update_all(invocation, false);
}

const struct command register_command = {
    .name = "register",
    .summary = "On Windows, let the Vulkan loader find the layer",
    .usage = "[--machine]",
    .description =
        "Enters the layer in the user's registry, in place of any other vkhone. It stays off until "
        "ENABLE_VKHONE=1 or VK_INSTANCE_LAYERS turns it on. Register again after moving the folder.",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run_register,
};

const struct command unregister_command = {
    .name = "unregister",
    .summary = "On Windows, take the layer out of the registry",
    .usage = "[--machine]",
    .description = "Removes what 'vkhone register' entered, for this and any other installation.",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run_unregister,
};
