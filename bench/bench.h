/* A benchmark is one bench_command, listed in main.c. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define BENCH_MAX_OPTIONS 8
#define BENCH_MAX_ROUNDS 1000

/* A number from 1 to `max`, unless its command says that it may be zero. */
typedef struct bench_option {
    const char *name;
    const char *help;
    uint32_t preset;
    uint32_t max;
} bench_option;

typedef struct bench_command {
    const char *name;
    const char *summary;
    bench_option options[BENCH_MAX_OPTIONS];
    uint32_t may_be_zero; /* a bit for each option */
    /* `values` is in the order of `options`. Prints a table or one JSON object, or says why not. */
    bool (*run)(const uint32_t *values, bool json);
} bench_command;

extern const bench_command bench_bits;
extern const bench_command bench_cipher;
extern const bench_command bench_echo;
extern const bench_command bench_compat;
extern const bench_command bench_messages;
extern const bench_command bench_block;
extern const bench_command bench_latency;
extern const bench_command bench_memory;
extern const bench_command bench_bottleneck;
extern const bench_command bench_flood;
extern const bench_command bench_refusals;
/* With HAVE_MATCHER. */
extern const bench_command bench_matcher;
/* With HAVE_VOICE. */
extern const bench_command bench_voice;
extern const bench_command bench_radio;
extern const bench_command bench_mouth_to_ear;

size_t bench_option_count(const bench_command *command);

/* Writes one line to standard error. */
__attribute__((format(printf, 1, 2))) void bench_complain(const char *format, ...);

/* Complains, and is false. A macro so that static analysis sees the value. */
#define BENCH_FAIL(...) (bench_complain(__VA_ARGS__), false)

#endif
