#include "core/feature.h"

#include <string.h>

static bool needs(const struct feature *user, const struct feature *feature) {
    for (size_t i = 0; i < MAX_FEATURE_NEEDS; i++)
        if (user->needs[i] == feature)
            return true;
    return false;
}

struct feature_stack feature_stack_choose(const struct feature_stack *all, const struct instance *instance) {
    bool is_on[MAX_FEATURES] = {0};
    for (size_t i = all->count; i-- > 0;) {
        is_on[i] = all->items[i]->is_wanted && all->items[i]->is_wanted(instance);
        for (size_t above = i + 1; above < all->count; above++)
            is_on[i] |= is_on[above] && needs(all->items[above], all->items[i]);
    }
    struct feature_stack stack = {0};
    for (size_t i = 0; i < all->count; i++)
        if (is_on[i])
            stack.items[stack.count++] = all->items[i];
    return stack;
}

PFN_vkVoidFunction feature_stack_intercept(const struct feature_stack *stack, size_t height, const char *name,
                                           PFN_vkVoidFunction below) {
    while (below && height-- > 0) {
        const struct feature *feature = stack->items[height];
        for (size_t i = 0; i < feature->command_count; i++)
            if (feature->commands[i].hook && strcmp(name, feature->commands[i].name) == 0)
                return feature->commands[i].hook;
    }
    return below;
}
