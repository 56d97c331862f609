/* Game servers' links, a real relay and real clients, on the simulator and in simulated time. */
#ifndef SJ_TESTS_REALM_H
#define SJ_TESTS_REALM_H

#include "headset.h"
#include "support/heap.h"
#include "support/journal.h"
#include "support/test.h"

#include <sanjuro/simulator.h>
#include <sanjuro/voice/link.h>

#include <string.h>

#define STEP_MS 20
#define CONTROL_ADDRESS "127.0.0.1:7778"
#define GUESTS 3

typedef struct game {
    sj_voice_link *link;
    sj_voice_scene *scene;
    sj_voice_link_config config;
    char address[32];
    sj_transport transport;
    const sj_transport *node;
    test_journal journal;

    bool broken;
    sj_result send_error;          /* what each send fails with */
    unsigned junk;                 /* so many stray datagrams come before any other */
    unsigned lose[256], sent[256]; /* by tag: how many more vanish, and how many there have been */
    unsigned most_in_an_update, datagrams;

    unsigned events[SJ_VOICE_EVENT_NEW_TOKEN + 1];
    char story[512]; /* its first events but for tokens, such as "down:0:33 start:0 " */
    /* Any event that repeats what these already say fails the test. */
    bool talking[SJ_VOICE_RELAY_PLAYERS], connected[SJ_VOICE_RELAY_PLAYERS];
    uint64_t keys[SJ_VOICE_RELAY_PLAYERS]; /* of channels below 64 */
} game;

typedef struct guest {
    headset headset;
    const sj_transport *token_port;
    bool ignores_tokens;
    unsigned deliveries;
    sj_voice_token token; /* the latest */
} guest;

extern struct realm {
    sj_simulator *network;
    sj_voice_relay *relay;
    const char *secret;
    const sj_transport *control, *audio;
    bool stock; /* The test itself reads `control`. */
    uint64_t now;
    test_heap heap;
    game games[3];
    guest guests[GUESTS];
} realm;

/* It closes any that is open. There is no relay yet. */
void realm_open(const char *secret);
int realm_close(void **state);
#define REALM_TEST(test) cmocka_unit_test_teardown(test, realm_close)
/* For a test that is given the secret as its state. */
/* clang-format off */
#define WITH_AND_WITHOUT_SECRET(test) \
    REALM_TEST(test), {#test "_with_a_secret", test, NULL, realm_close, (char[]){"open sesame"}}
/* clang-format on */

void realm_run(unsigned milliseconds);
uint32_t realm_unix_time(void);
/* Of control packets, in both directions. */
void realm_lose(const game *g, double loss, uint32_t seed);

void relay_start(void);
void relay_stop(void);

/* Each from a port of its own. Addresses, transports, clock, log and a NULL secret are filled in.
 */
game *game_start(sj_voice_link_config config);
#define DEFAULTS ((sj_voice_link_config){0})
/* Without a word to the relay. */
void game_crash(game *g);
void game_place(game *g, uint32_t player, float x, uint32_t world);
/* Gives the story, and empties it. */
const char *game_story(game *g);

/* The guest with that index is admitted under that id, at `x`. Their client starts if need be. */
void guest_join(game *g, uint32_t player, float x);
void guest_start(uint32_t player);

/* A relay and a game with guests 0 and 1 connected, two units apart. */
game *realm_open_with_two(const char *secret);

/* One talks for 0.4 s, and then all falls silent. */
bool is_heard(uint32_t speaker, uint32_t listener);

#define assert_ok(call) assert_int_equal(call, SJ_OK)

#endif
