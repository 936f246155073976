/*
 * Makes two shaders that compute a position in the same way get the same position:
 *
 *     gl_Position = m * v;    =>    invariant precise gl_Position = m * v;
 *
 * The Invariant decoration asks the driver for that. Forbidding fast math in the arithmetic behind the
 * position gives it also where the driver loses track of the decoration.
 */
#include "workaround/precise/reach.h"

void workaround_invariant_position(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    seed_vector seeds = {0};
    find_built_in_seeds(edit, SpvBuiltInPosition, &seeds);
    for (uint32_t i = 0; i < seeds.count; i++) {
        const struct seed *seed = &seeds.items[i];
        uint32_t target = seed->id;
        uint32_t member = EDIT_NONE;
        if (seed->path.length) {
            target = edit_without_arrays(edit, edit_pointee(edit, seed->id))->result;
            member = seed->path.steps[seed->path.length - 1];
        }
        workaround->rewrites += edit_decorate(edit, target, member, SpvDecorationInvariant);
    }
    make_precise(workaround, &seeds);
}
