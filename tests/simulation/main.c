/* Runs a range of seeds, and says how to replay any that fails. */
#include "simulation.h"

#include "audit/audit.h"
#include "base/random.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#define USAGE                                                                                      \
    "usage: simulation [--first SEED] [--count N] [--twice] [--complete] [--verbose]\n"            \
    "  --twice     run each seed again, and require the same digest\n"                             \
    "  --complete  require that every fault and check has occurred\n"                              \
    "  --verbose   print the logs of all servers and clients\n"

/* Thousands of times what a seed needs, and well inside CTest's limit, which kills in silence. */
#define HANG_SECONDS 60

typedef struct options {
    uint64_t first, count;
    bool twice, complete, verbose;
} options;

/* Ready beforehand, since a crash leaves no chance to format it. */
static char replay[512];
static size_t replay_size;

static void print_replay(void)
{
    if (write(STDERR_FILENO, replay, (unsigned)replay_size) < 0) replay_size = 0;
}

static void on_crash(int number)
{
    print_replay();
    signal(number, SIG_DFL);
    raise(number);
}

/* gcc's UBSan is a library apart, which exits without calling ASan's death callback. */
const char *__ubsan_default_options(void);
const char *__ubsan_default_options(void)
{
    return "abort_on_error=1";
}

static void watch_for_a_hang(void)
{
#ifdef SIGALRM
    signal(SIGALRM, on_crash);
    alarm(HANG_SECONDS);
#endif
}

static void watch_for_crashes(void)
{
    signal(SIGABRT, on_crash);
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_set_death_callback(print_replay);
#else
    signal(SIGSEGV, on_crash);
    signal(SIGFPE, on_crash);
    signal(SIGILL, on_crash);
#endif
    signal(SIGINT, on_crash);
    signal(SIGTERM, on_crash);
}

static bool read_number(const char *text, uint64_t *number)
{
    if (!text || *text < '0' || *text > '9') return false;
    char *rest;
    errno = 0;
    *number = strtoull(text, &rest, 10);
    return *rest == '\0' && errno == 0;
}

static bool read_options(char **words, options *o)
{
    for (; *words; words++) {
        if (strcmp(*words, "--twice") == 0)
            o->twice = true;
        else if (strcmp(*words, "--complete") == 0)
            o->complete = true;
        else if (strcmp(*words, "--verbose") == 0)
            o->verbose = true;
        else if (strcmp(*words, "--first") == 0 && read_number(words[1], &o->first))
            words++;
        else if (strcmp(*words, "--count") != 0 || !read_number(*++words, &o->count))
            return false;
    }
    return o->count > 0;
}

static bool passes(uint64_t seed, const options *o)
{
    run_seed(seed, o->verbose);
    if (sim.failed || !o->twice) return !sim.failed;
    uint64_t first = sim.digest;
    /* The same seed seals under the same keys and nonces, which is the point of it. */
    nonce_audit_pause();
    run_seed(seed, false);
    nonce_audit_resume();
    if (sim.digest != first) fprintf(stderr, "seed %" PRIu64 " ran differently twice\n", seed);
    return !sim.failed && sim.digest == first;
}

int main(int argc, char **argv)
{
    options o = {.first = 1, .count = 1};
    if (argc < 1 || !read_options(argv + 1, &o)) {
        fputs(USAGE, stderr);
        return 2;
    }
    if (!chance_install()) {
        fputs("libsodium did not start\n", stderr);
        return 1;
    }
    watch_for_crashes();
    uint64_t failures = 0, all = 0;
    for (uint64_t seed = o.first; seed - o.first < o.count; seed++) {
        snprintf(replay, sizeof replay, "replay it with: %.400s --first %" PRIu64 " --verbose%s\n",
                 argv[0], seed, o.twice ? " --twice" : "");
        replay_size = strlen(replay);
        /* A replay may be held up by a debugger or a pager. */
        if (!o.verbose) watch_for_a_hang();
        if (!passes(seed, &o)) {
            failures++;
            print_replay();
        }
        all ^= sim.digest;
        all = sj_random_next(&all);
    }
    unsigned missing = print_tallies();
    printf("%" PRIu64 " seeds from %" PRIu64 ": %" PRIu64 " failed, digest %016" PRIx64 "\n",
           o.count, o.first, failures, all);
    if (o.complete && missing) fprintf(stderr, "%u of those never occurred\n", missing);
    return failures || (o.complete && missing);
}
