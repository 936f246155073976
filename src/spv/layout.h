/* Where instructions keep their operands, counted from the first after the result type and the result. */
#pragma once

enum {
    SPV_OPERAND = 0, /* of an instruction that has only one */
    SPV_ENTRY_MODEL = 0,
    SPV_ENTRY_FUNCTION = 1,
    SPV_ENTRY_NAME = 2,
    SPV_MODE_FUNCTION = 0,
    SPV_MODE_KIND = 1,
    SPV_MODE_ARGUMENTS = 2,
    SPV_FAST_MATH_TYPE = 2, /* of the mode FPFastMathDefault */
    SPV_FAST_MATH_FLAGS = 3,
    SPV_TARGET = 0, /* of a name or a decoration */
    SPV_TARGET_MEMBER = 1,
    SPV_NAME_TEXT = 1,
    SPV_MEMBER_NAME_TEXT = 2,
    SPV_DECORATE_KIND = 1,
    SPV_DECORATE_VALUE = 2,
    SPV_MEMBER_DECORATE_KIND = 2,
    SPV_MEMBER_DECORATE_VALUE = 3,
    SPV_GROUP_TARGETS = 1,
    SPV_LINE_FILE = 0,
    SPV_SOURCE_LANGUAGE = 0,

    SPV_NUMBER_WIDTH = 0,
    SPV_INT_SIGNED = 1,
    SPV_FLOAT_ENCODING = 1,
    SPV_ELEMENT_TYPE = 0, /* of a vector, a matrix or an array */
    SPV_ELEMENT_COUNT = 1,
    SPV_POINTER_CLASS = 0,
    SPV_POINTER_POINTEE = 1,
    SPV_FORWARD_POINTER = 0,
    SPV_FORWARD_CLASS = 1,
    SPV_IMAGE_TEXEL = 0,
    SPV_IMAGE_DIM = 1,
    SPV_IMAGE_ARRAYED = 3,
    SPV_IMAGE_MULTISAMPLED = 4,
    SPV_IMAGE_SAMPLED = 5,
    SPV_CONSTANT_LOW = 0,
    SPV_CONSTANT_HIGH = 1,
    SPV_SPEC_OPCODE = 0,
    SPV_SPEC_OPERANDS = 1,

    SPV_VARIABLE_CLASS = 0,
    SPV_VARIABLE_INITIALIZER = 1,
    SPV_UNTYPED_VARIABLE_INITIALIZER = 2,
    SPV_POINTER = 0, /* of a load, a store or an access chain */
    SPV_LOAD_ACCESS = 1,
    SPV_STORE_OBJECT = 1,
    SPV_STORE_ACCESS = 2,
    SPV_COPY_TARGET = 0,
    SPV_COPY_SOURCE = 1,
    SPV_COPY_ACCESS = 2,
    SPV_CHAIN_INDICES = 1,
    SPV_PTR_CHAIN_INDICES = 2,
    SPV_UNTYPED_CHAIN_INDICES = 2,
    SPV_UNTYPED_PTR_CHAIN_INDICES = 3,

    SPV_EXTRACT_COMPOSITE = 0,
    SPV_EXTRACT_INDICES = 1,
    SPV_INSERT_OBJECT = 0,
    SPV_INSERT_COMPOSITE = 1,
    SPV_INSERT_INDICES = 2,
    SPV_DYNAMIC_VECTOR = 0,
    SPV_DYNAMIC_COMPONENT = 1, /* OpVectorInsertDynamic; the index comes last in both */
    SPV_SHUFFLE_FIRST = 0,
    SPV_SHUFFLE_SECOND = 1,
    SPV_SHUFFLE_COMPONENTS = 2,
    SPV_SELECT_CONDITION = 0,
    SPV_SELECT_TRUE = 1,
    SPV_SELECT_FALSE = 2,
    SPV_EXT_SET = 0,
    SPV_EXT_NUMBER = 1,
    SPV_EXT_OPERANDS = 2,

    SPV_FUNCTION_CONTROL = 0,
    SPV_FUNCTION_TYPE = 1,
    SPV_CALL_FUNCTION = 0,
    SPV_CALL_ARGUMENTS = 1,
    SPV_PHI_VALUE = 0, /* within each pair */
    SPV_PHI_PARENT = 1,
    SPV_PHI_PAIR_WORDS = 2,
    SPV_MERGE_BLOCK = 0,
    SPV_SELECTION_CONTROL = 1,
    SPV_LOOP_CONTINUE = 1,
    SPV_LOOP_CONTROL = 2,
    SPV_BRANCH_CONDITION = 0,
    SPV_BRANCH_TRUE = 1,
    SPV_BRANCH_FALSE = 2,
    SPV_SWITCH_SELECTOR = 0,
    SPV_SWITCH_DEFAULT = 1,
    SPV_SWITCH_CASES = 2,
};

/* A component of OpVectorShuffle that has no source. */
#define SPV_NO_COMPONENT 0xffffffffU
