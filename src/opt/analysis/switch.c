#include "opt/analysis/switch.h"

enum {
    MAX_SPLIT_LITERALS = 8
};

bool switch_may_split(const struct ir_module *module, const struct ir_body *body, uint32_t opener) {
    const struct ir_inst *insts = body->insts.items;
    ir_value type = switch_selector_type(module, body, opener);
    if (ir_op_of(module, type) != SpvOpTypeInt || !ir_scalar_width(module, type))
        return false;
    uint32_t literal_count = 0;
    uint32_t label = insts[opener].link;
    for (; insts[insts[label].link].op != IR_END; label = insts[label].link) {
        const struct ir_inst *last = &insts[insts[label].link - 1];
        uint32_t count = case_literals(module, &insts[label], type).count;
        literal_count += count;
        if (!count || literal_count > MAX_SPLIT_LITERALS ||
            (last->op == IR_EXIT && last->link == insts[label].link))
            return false;
    }
    return insts[label].operands[IR_CASE_IS_DEFAULT];
}
