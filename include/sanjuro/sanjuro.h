/**
 * Sanjuro: secure real-time networking for games. This header brings in all the others.
 *
 * Rules that hold everywhere:
 * - There is no global state and no hidden thread. Use one object from one thread at a time;
 *   different objects may run on different threads.
 * - Times are nanoseconds on a monotonic clock of your choice, such as sj_now().
 * - A struct that you allocate and that starts with `size` may grow in later releases. Zero it and
 *   set `size` to its sizeof. A field left at zero takes its default. (In sj_bytes and
 *   sj_voice_packet, `size` counts the data, and they never grow.)
 * - A config with a wrong `size` gives SJ_ERR_CONFIG, and one that sets a field of a later release
 *   SJ_ERR_UNSUPPORTED. A struct that a call fills in gives SJ_ERR_ARGUMENT for a wrong `size`.
 * - What you pass in is copied before the call returns, unless a comment says otherwise. A config's
 *   functions and `context` are kept, and must work until the object is destroyed.
 * - You free only what a create function gave you, with its destroy. Any other pointer that you are
 *   given is borrowed.
 * - Misuse is a result in every build: a NULL that is not allowed gives SJ_ERR_ARGUMENT, or zero
 *   from a function that returns no result. A function's comment lists only its other failures.
 * - A callback may use only the const functions of the object that called it. The others give
 *   SJ_ERR_STATE or NULL there, and destroy does nothing.
 * - Enumerations keep their numbers and may gain new ones.
 *
 * For a binding: an enumeration is as wide as an int, and a bool is one byte. Functions and
 * callbacks are cdecl. Text is UTF-8 with a terminator. A leading `size` is a uint32_t, except in
 * sj_allocator and sj_transport. sj_event, sj_identity and sj_voice_event are allocated by the
 * library and may grow, so reach them only through its pointers, and ask sj_version_number() before
 * you read a field of a later release. A callback must return: no exception or longjmp may cross
 * the library. A name that ends in an underscore is private.
 */
#ifndef SANJURO_SANJURO_H
#define SANJURO_SANJURO_H

#include "address.h"
#include "client.h"
#include "core.h"
#include "counters.h"
#include "event.h"
#include "schema.h"
#include "server.h"
#include "simulator.h"
#include "status.h"
#include "stream.h"
#include "token.h"
#include "transport.h"

#endif
