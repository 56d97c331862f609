/* The part of the relay's fuzzer that drives a game server's link. */
#ifndef FUZZ_LINK_END_H
#define FUZZ_LINK_END_H

#include "harness.h"

/* In the first step's `arg`: the input is for this part. */
#define LINK_END 2

void link_end_run(const fuzz_step *first);
void link_end_write_seeds(void);

#endif
