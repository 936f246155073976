/* The ways in which GLSL gives a local array its contents, beyond one assignment. */
#include "generator/glsl/printer.h"

void declare_array_helpers(struct printer *printer) {
    printer->helped_types = printer->model->types->number;
    for (const struct type *type = printer->model->types; type; type = type->next)
        if (type->opcode == SpvOpTypeArray)
            print(printer, "\n#t changed(#t a, uint i, #t x) { #t b = a; b[i % #du] = x; return b; }", type,
                  type, type->element, type, type->length);
}

/* Element by element, from a source or from the counter; in order or not, and perhaps only in part. */
static void fill_by_loop(struct printer *printer, uint32_t id, const struct type *type,
                         const struct value *source) {
    static const char *const indices[] = {"k", "k", "n - 1 - k", "k / 2", "min(k + 1, n - 1)", "k * k % n"};
    struct model *model = printer->model;
    uint32_t count = chance(model, 75) ? type->length : 1 + below(model, type->length);
    print(printer, "\nfor (int k = 0, n = #d; k < #d; k++) v#d[k] = ", type->length, count, id);
    if (source) {
        print_place_in(printer, source, type);
        print(printer, "[#s];", ONE_OF(model, indices));
    } else {
        print(printer, "#t(#s);", type->element, ONE_OF(model, indices));
    }
}

/* Each round takes its value from a callee's local, and the loop may be left in any of them. */
static void fill_by_search(struct printer *printer, uint32_t id, const struct type *type) {
    struct model *model = printer->model;
    print(printer,
          "\n{ int k = 0; [[unroll]] do v#d = changed(v#d, uint(k) + #e, #e); while (++k < 3 && #e); }", id,
          id, model->word, 1, type->element, 1, model->boolean, 1);
}

void print_refill(struct printer *printer, uint32_t id, const struct type *type, const struct value *source) {
    struct model *model = printer->model;
    uint32_t kind = below(model, 4);
    if (type->opcode != SpvOpTypeArray || model->repeats * type->length >= MAX_COST / 8)
        return;
    model->cost += model->repeats * type->length;
    /* glslang 12 makes an invalid f16mat2(k). */
    bool has_constructor = type->element->scalar && type->element->opcode != SpvOpTypeMatrix;
    if (kind < 2 && (source || has_constructor)) {
        fill_by_loop(printer, id, type, source);
    } else if (kind == 2 && type->number <= printer->helped_types) {
        fill_by_search(printer, id, type);
    } else {
        print(printer, "\nif (#e) v#d = ", model->boolean, 1, id);
        if (source && chance(model, 60))
            print_place_in(printer, source, type);
        else
            print_literal(printer, type);
        append(printer, ";");
    }
}
