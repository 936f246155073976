/* Edits that concern a whole entry point. `entry` is an OpEntryPoint. */
#pragma once

#include "edit/edit.h"

static inline uint32_t edit_entry_model(const struct edit *edit, const struct edit_node *entry) {
    return edit_word(edit, entry, SPV_ENTRY_MODEL);
}

/* The position of the first variable in the entry point's interface. */
uint32_t edit_interface_start(const struct edit *edit, const struct edit_node *entry);

/* Lists a new global variable in the interface, if the module's version asks for that. */
void edit_add_to_interface(struct edit *edit, struct edit_node *entry, uint32_t variable);

/* The entry point's execution mode of this kind, or NULL. */
struct edit_node *edit_execution_mode(const struct edit *edit, const struct edit_node *entry, uint32_t mode);

/* The global variables of a storage class that the entry point's function, or any that it calls, uses. */
u32_vector edit_used_variables(const struct edit *edit, const struct edit_node *entry,
                               uint32_t storage_class);

/*
 * Gives the entry point a new function that only calls the old one, and returns that call. Code on either
 * side of the call runs exactly once, in uniform control flow, however the old function returns.
 */
struct edit_node *edit_wrap_entry_point(struct edit *edit, struct edit_node *entry);

/* Emits the size of a workgroup, which specialization constants may set. */
uint32_t edit_workgroup_invocations(struct edit *edit, const struct edit_node *entry);

/* An entry point may have each built-in input only once, so its own is loaded if there is one, in its type.
 */
uint32_t edit_load_built_in(struct edit *edit, struct edit_node *entry, uint32_t built_in, uint32_t new_type);
