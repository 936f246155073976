#include "cli/commands/opt/spirv_opt_flags.h"

#include "base/job.h"
#include "base/spelling.h"

#include <string.h>

#define ONLY_LEGAL "it takes only modules that are already legal for Vulkan"
#define SAME_BINDINGS "it never changes the type or the binding of a descriptor"
#define SAME_INTERFACE "it keeps every input and output, so that stages still match"
#define SAME_RESULTS "it never changes what a shader computes"
#define SAME_FEATURES "it does not translate between features"

/* A flag that only tunes or optimizes is mapped or accepted. One that a build relies on is done or refused.
 */
const struct spirv_opt_flag spirv_opt_flags[] = {
    {"--canonicalize-ids", .passes = "canonicalize-ids"},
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
    {"--flatten-decorations", .passes = "flatten-decorations"},
    {"--fold-spec-const-op-composite", .passes = "fold"},
    {"--freeze-spec-const", .passes = "specialize", .specializes = true},
    {"--graphics-robust-access", .passes = "clamp-indices"},
    {"--if-conversion", .passes = "fold"},
    {"--inline-entry-points-exhaustive", .passes = "inline"},
    {"--inline-entry-points-opaque", .passes = "inline"},
    {"--local-redundancy-elimination", .passes = "cse"},
    {"--loop-unroll", .passes = "unroll=1"},
    {"--merge-blocks", .passes = "fold"},
    {"--private-to-local", .passes = "promote"},
    {"--reduce-load-size", .passes = "forward-copies"},
    {"--redundancy-elimination", .passes = "cse"},
    {"--remove-duplicates", .passes = "compact"},
    {"--scalar-replacement", .passes = "promote"},
    {"--simplify-instructions", .passes = "fold"},
    {"--ssa-rewrite", .passes = "promote"},
    {"--strength-reduction", .passes = "fold"},
    {"--strip-debug", .passes = "strip-debug"},
    {"--strip-nonsemantic", .passes = "strip-nonsemantic"},
    {"--strip-reflect", .passes = "strip-nonsemantic"},
    {"--trim-capabilities", .passes = "trim-capabilities"},
    {"--unify-const", .passes = "compact"},
    {"--vector-dce", .passes = "dce"},
    {"--workaround-1209", .passes = "unreachable-in-loop"},

    /* These prepare for spirv-opt's inliner. Ours needs no preparation. */
    {"--merge-return", .passes = ""},
    {"--wrap-opkill", .passes = ""},

    /* Optimizations that vkhone leaves to the driver. */
    {"--code-sink", .passes = ""},
    {"--eliminate-dead-members", .passes = ""},
    {"--loop-fission", .passes = "", .needs_number = true},
    {"--loop-fusion", .passes = "", .needs_number = true},
    {"--loop-invariant-code-motion", .passes = ""},
    {"--loop-peeling", .passes = ""},
    {"--loop-peeling-threshold", .needs_number = true},
    {"--loop-unroll-partial", .passes = "", .needs_number = true},
    {"--loop-unswitch", .passes = ""},

    {"--preserve-bindings", .keeps_resources = true},

    /* No pass removes an input, an output, or a specialization constant that it was not told to fix. */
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

    {"--fix-func-call-param", .refusal = ONLY_LEGAL},
    {"--fix-opextinst-opcodes", .refusal = ONLY_LEGAL},
    {"--fix-storage-class", .refusal = ONLY_LEGAL},
    {"--interpolate-fixup", .refusal = ONLY_LEGAL},
    {"--legalize-hlsl", .refusal = ONLY_LEGAL},
    {"--legalize-multidim-array", .refusal = ONLY_LEGAL},
    {"--replace-invalid-opcode", .refusal = ONLY_LEGAL},
    {"--spread-volatile-semantics", .refusal = ONLY_LEGAL},
    {"--convert-to-sampled-image", .refusal = SAME_BINDINGS},
    {"--descriptor-array-scalar-replacement", .refusal = SAME_BINDINGS},
    {"--descriptor-composite-scalar-replacement", .refusal = SAME_BINDINGS},
    {"--descriptor-scalar-replacement", .refusal = SAME_BINDINGS},
    {"--resolve-binding-conflicts", .refusal = SAME_BINDINGS},
    {"--split-combined-image-sampler", .refusal = SAME_BINDINGS},
    {"--switch-descriptorset", .refusal = SAME_BINDINGS},
    {"--eliminate-dead-input-components", .refusal = SAME_INTERFACE},
    {"--remove-unused-interface-variables", .refusal = SAME_INTERFACE},
    {"--convert-relaxed-to-half", .refusal = SAME_RESULTS},
    {"--modify-maximal-reconvergence", .refusal = SAME_RESULTS},
    {"--relax-float-ops", .refusal = SAME_RESULTS},
    {"--struct-packing", .refusal = SAME_RESULTS},
    {"--amd-ext-to-khr", .refusal = SAME_FEATURES},
    {"--convert-to-untyped", .refusal = SAME_FEATURES},
    {"--replace-desc-array-access-using-var-index", .refusal = SAME_FEATURES},
    {"--upgrade-memory-model", .refusal = SAME_FEATURES},
    {"-Oconfig", .refusal = "write it as -Oconfig=FILE"},
    {"--print-all", .refusal = "its passes run together; --print-ir shows the IR after each walk"},
    {"--remove-dont-inline", .refusal = "it always honours DontInline"},
    {"--set-spec-const-default-value", .refusal = "--spec ID=VALUE fixes a constant's value for good"},
    {"--time-report", .refusal = "--report FILE records the time for each module"},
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
