#include "cli/spirv_opt_flags.h"

#include "base/job.h"
#include "base/spelling.h"

#include <string.h>

const struct spirv_opt_flag spirv_opt_flags[] = {
    {"--ccp", .passes = "fold"},
    {"--cfg-cleanup", .passes = "dce"},
    {"--combine-access-chains", .passes = "fold"},
    {"--compact-ids", .passes = "compact"},
    {"--convert-local-access-chains", .passes = "promote"},
    {"--copy-propagate-arrays", .passes = "forward-copies"},
    {"--eliminate-dead-branches", .passes = "fold"},
    {"--eliminate-dead-code-aggressive", .passes = "dce,compact"},
    {"--eliminate-dead-const", .passes = "compact"},
    {"--eliminate-dead-functions", .passes = "dce"},
    {"--eliminate-dead-inserts", .passes = "fold,dce"},
    {"--eliminate-dead-variables", .passes = "dce,compact"},
    {"--eliminate-insert-extract", .passes = "fold"},
    {"--eliminate-local-multi-store", .passes = "promote"},
    {"--eliminate-local-single-block", .passes = "promote"},
    {"--eliminate-local-single-store", .passes = "promote"},
    {"--fold-spec-const-op-composite", .passes = "fold"},
    {"--freeze-spec-const", .passes = "specialize", .specializes = true},
    {"--graphics-robust-access", .passes = "clamp-indices"},
    {"--if-conversion", .passes = "fold"},
    {"--inline-entry-points-exhaustive", .passes = "inline"},
    {"--inline-entry-points-opaque", .passes = "inline"},
    {"--local-redundancy-elimination", .passes = "cse"},
    {"--loop-unroll", .passes = "unroll"},
    {"--merge-blocks", .passes = "fold"},
    {"--private-to-local", .passes = "promote"},
    {"--reduce-load-size", .passes = "forward-copies"},
    {"--redundancy-elimination", .passes = "cse"},
    {"--remove-duplicates", .passes = "compact"},
    {"--scalar-replacement", .passes = "promote"},
    {"--simplify-instructions", .passes = "fold"},
    {"--ssa-rewrite", .passes = "promote"},
    {"--strip-debug", .passes = "strip-debug"},
    {"--unify-const", .passes = "compact"},
    {"--vector-dce", .passes = "dce"},
    {"--workaround-1209", .passes = "unreachable-in-loop"},

    /* These prepare for spirv-opt's inliner. Ours needs no preparation. */
    {"--merge-return", .passes = ""},
    {"--wrap-opkill", .passes = ""},

    /* vkhone always keeps these. */
    {.name = "--preserve-bindings"},
    {.name = "--preserve-interface"},
    {.name = "--preserve-spec-constants"},

    /* These only relax spirv-opt's validator. */
    {.name = "--before-hlsl-legalization"},
    {.name = "--relax-block-layout"},
    {.name = "--relax-logical-pointer"},
    {.name = "--relax-struct-store"},
    {.name = "--scalar-block-layout"},
    {.name = "--skip-block-layout"},
    {.name = "--skip-validation"},
    {.name = "--uniform-buffer-standard-layout"},
    {.name = "--workgroup-scalar-block-layout"},

    {"-Oconfig", .refusal = "name the passes with --passes"},
    {"--legalize-hlsl", .refusal = "it takes only modules that are already legal for Vulkan"},
    {"--set-spec-const-default-value", .refusal = "--spec ID=VALUE fixes a constant's value for good"},
    {"--strip-nonsemantic", .refusal = "--strip-debug removes the debug information"},
    {"--strip-reflect", .refusal = "--strip-debug removes the debug information"},
    {"--time-report", .refusal = "--report FILE records the time for each module"},
    {"--validate-after-all", .refusal = "run spirv-val on the output"},
    {0},
};

const struct spirv_opt_flag *spirv_opt_flag_named(const char *argument) {
    for (const struct spirv_opt_flag *flag = spirv_opt_flags; flag->name; flag++)
        if (spelling_matches(argument, strcspn(argument, "="), flag->name))
            return flag;
    return NULL;
}

uint32_t spirv_opt_target_version(const char *name) {
    static const struct target {
        const char *name;
        uint32_t minor_version;
    } targets[] = {
        {"vulkan1.0", 0}, {"vulkan1.1", 3}, {"vulkan1.1spv1.4", 4}, {"vulkan1.2", 5}, {"vulkan1.3", 6},
        {"vulkan1.4", 6}, {"spv1.0", 0},    {"spv1.1", 1},          {"spv1.2", 2},    {"spv1.3", 3},
        {"spv1.4", 4},    {"spv1.5", 5},    {"spv1.6", 6},          {"opengl4.0", 0}, {"opengl4.1", 0},
        {"opengl4.2", 0}, {"opengl4.3", 0}, {"opengl4.5", 0},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return 1U << 16 | targets[i].minor_version << 8;
    return 0;
}
