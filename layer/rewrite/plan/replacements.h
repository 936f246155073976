/* A device's view of a folder of replacements: which file each shader gets, and which files got none. */
#pragma once

#include "host/buffer.h"
#include "host/hash.h"

struct replacements;
struct rewriter;

/* The rewriter owns the result. It is NULL, which every function accepts, if `folder` is or memory ran out.
 */
struct replacements *replacements_open(struct rewriter *rewriter, const char *folder);

/* The path of the shader's file, for the caller to free; or NULL. Any thread may call it. */
char *replacements_find(struct replacements *replacements, struct hash hash, struct buffer *warnings);

/* These act on all that the rewriter has opened. */
void replacements_warn_of_misses(struct rewriter *rewriter);
void replacements_finish(struct rewriter *rewriter);
