/* A relay in simulated time, with stand-ins for VoiceChat v2's plugin and clients around it. */
#ifndef SJ_TESTS_RIG_H
#define SJ_TESTS_RIG_H

#include "net/udp.h"
#include "stock.h"
#include "support/heap.h"
#include "support/journal.h"

#include <sanjuro/voice/client.h>
#include <sanjuro/voice/relay.h>

#include <string.h>

#define RIG_STEP_MS 20
#define RIG_PATIENCE (5 * SJ_SECOND)

/* An address in the rig's own network; or, with `rig.sockets`, a real socket. */
typedef struct post {
    sj_address address, last_sender;
    sj_transport transport;
    sj_udp udp;
    struct letter *first;
    sj_result send_error; /* What each send fails with. */
    unsigned junk;        /* So many stray datagrams come before any letter. */
} post;

typedef struct actor {
    post *post;
    int id;
    uint8_t token[32];
    bool has_token, in_game; /* The plugin sends the position of one who is in the game. */

    sj_voice_client *client; /* Or NULL for a stock client, which has the rest. */
    sj_voice_audio *audio;
    uint32_t token_kind;

    stock_end end;
    bool automatic, connected; /* An automatic one runs the stock timers. */
    uint64_t heard_at, due_at;
    unsigned frames_heard;
    int last_speaker;
} actor;

extern struct rig {
    sj_voice_relay *relay;
    sj_voice_relay_config config;
    bool sockets;
    sj_address audio_address, control_address;
    post *audio, *control, *game;
    uint64_t now, unix_offset, seed;
    unsigned loss_percent;                          /* Of what players send and are sent. */
    void (*meddle)(const post *from, blob *packet); /* May change or empty any datagram. */
    bool plugin_runs; /* It sends positions, and answers requests for tokens. */
    test_heap heap;
    test_journal journal;
    post posts[24];
    actor players[8];
    size_t post_count, player_count;
} rig;

/* Each closes any rig that is open. */
void rig_open(sj_voice_relay_config config);
void rig_open_sockets(sj_voice_relay_config config);
int rig_close(void **state);
#define RIG_TEST(test) cmocka_unit_test_teardown(test, rig_close)
#define DEFAULTS ((sj_voice_relay_config){0})

void rig_restart_relay(void);
void rig_run(unsigned milliseconds);
/* Runs until the relay's counter reaches `total`, and gives sockets a moment at each step. */
bool rig_counts_within(sj_voice_counter counter, uint64_t total, unsigned milliseconds);
uint32_t rig_unix_time(void);
#define counted(name) sj_voice_relay_counter(rig.relay, SJ_VOICE_##name)
#define sessions() sj_voice_relay_session_count(rig.relay)
#define scene() sj_voice_relay_scene(rig.relay)

post *post_open(const char *address);
void post_send(post *from, sj_address to, blob packet);
/* With sockets this waits, so call it only for what is sure to come. */
blob post_take(post *at);

/* Both have the relay read the packet. The first gives the answer, if the relay sent anything. */
blob ask(post *from, blob packet);
void order(blob packet);

/* The Status packets that have come since the last call, as "event:player:channel:flag " each. */
const char *statuses(void);

/* At `address`, or with NULL at a host of its own. It has no token yet. */
actor *stock_player(int id, const char *address);
actor *sanjuro_player(int id, sj_voice_client_config config);
#define NO_EXTRAS ((sj_voice_client_config){0})
sj_voice_client_status status_of(const actor *p);
/* From 127.0.0.1, over a real socket in any rig. The client then reads it. */
void send_to_token_port(actor *p, blob packet);

/* Draws a token, and gives the packet that binds it for 30 seconds to the player's host. */
blob new_binding(actor *p);
/* Sends that, and hands the token to the player. */
void admit(actor *p);
void place(int id, double x);

/* For stock clients. Gives the relay's answer to a new request, and takes it if it is an Ack. */
blob knock(actor *p);
blob tell(actor *p, blob plain);
bool is_answered(actor *p);
/* A stock player who is admitted, connected and at the origin. */
actor *seat(int id, const char *address);
/* The next packet for the player, opened. */
blob hear(actor *p);
/* Sends one frame. */
void speak(actor *p);

#define NAK(reason) pack("bb", 0x03, reason)
#define PING pack("bhw", 0x1a, 7, 0x12345678U)
#define PONG pack("bhw", 0x1b, 7, 0x12345678U)
#define FRAME(sequence) pack("bhbo", 0x10, sequence, 2)
#define POSITION(id, x) pack("bhfffhhb", 0x82, id, (double)(x), 0.0, 0.0, 0, 0, 0)
#define CREATE(channel, filter) pack("bhbbb", 0x84, channel, filter, 0, 100)
#define JOIN(channel, id) pack("bhhb", 0x86, channel, id, 0)
#define TRANSMIT(id, on) pack("bhbw", 0x8a, id, on, 0U)
#define DEPART(id) pack("bhhb", 0x8b, NOBODY, id, 0)

#endif
