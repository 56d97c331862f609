/* Takes the place of the fleet's courier and of libcurl's transfers: no thread and no socket. */
#ifndef FUZZ_COURIER_H
#define FUZZ_COURIER_H

#include "harness.h"

/* The reply to any request from now on. It is borrowed: `arg` is its head, the data its body. */
void courier_expect(const fuzz_step *reply);

/* The HTTP status that it stands for. */
int courier_status(const fuzz_step *reply);

#endif
