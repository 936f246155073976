/* Where operands lie in an instruction, counted in words from the one after its result. */
#pragma once

/* clang-format off */
enum { AT_CAPABILITY };
enum { AT_EXTENSION_NAME }; /* also OpExtInstImport */
enum { AT_ENTRY_MODEL, AT_ENTRY_FUNCTION, AT_ENTRY_NAME };
enum { AT_MODE_FUNCTION, AT_MODE, AT_MODE_ARGUMENTS };
enum { AT_FAST_MATH_TYPE = AT_MODE_ARGUMENTS, AT_FAST_MATH_FLAGS };

enum { AT_TARGET }; /* of any name or decoration */
enum { AT_NAME = AT_TARGET + 1 };
enum { AT_DECORATION = AT_TARGET + 1, AT_DECORATION_VALUE };
enum { AT_MEMBER = AT_TARGET + 1, AT_MEMBER_NAME };
enum { AT_MEMBER_DECORATION = AT_MEMBER + 1, AT_MEMBER_DECORATION_VALUE };
enum { AT_GROUP, AT_GROUP_TARGETS };

enum { AT_WIDTH };                  /* of an integer or float type */
enum { AT_ELEMENT, AT_LENGTH };     /* of a vector, matrix or array type */
enum { AT_STORAGE_CLASS, AT_POINTEE };
enum { AT_IMAGE_DIM = 1, AT_IMAGE_SAMPLED = 5 };
enum { AT_SAMPLED_IMAGE_IMAGE };

enum { AT_CONSTANT_LOW, AT_CONSTANT_HIGH };
enum { AT_INITIALIZER = AT_STORAGE_CLASS + 1 };
enum { AT_FUNCTION_CONTROL, AT_FUNCTION_TYPE };
enum { AT_CALLEE, AT_CALL_ARGUMENTS };
enum { AT_EXT_SET, AT_EXT_INSTRUCTION, AT_EXT_ARGUMENTS };

enum { AT_OPERAND };                /* of an operation that has only one */
enum { AT_POINTER, AT_STORED };     /* of OpLoad and OpStore */
enum { AT_COPY_TARGET, AT_COPY_SOURCE };
enum { AT_BASE, AT_INDICES };       /* of an access chain or an extraction */
enum { AT_INSERTED, AT_INSERT_BASE, AT_INSERT_INDICES };
enum { AT_INSERTED_COMPONENT = AT_BASE + 1, AT_INSERTED_INDEX }; /* of OpVectorInsertDynamic */
enum { AT_SHUFFLE_FIRST, AT_SHUFFLE_SECOND, AT_SHUFFLE_COMPONENTS };

enum { AT_PHI_VALUE, AT_PHI_PARENT, PHI_PAIR_WORDS };
enum { AT_MERGE_BLOCK, AT_CONTINUE_TARGET };
enum { AT_CONDITION, AT_IF_TRUE, AT_IF_FALSE }; /* of OpSelect and OpBranchConditional */
enum { AT_SELECTOR };
/* clang-format on */
