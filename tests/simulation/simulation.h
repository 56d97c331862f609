/*
 * Servers, players and sometimes a relay, on a pretend network and clock. One seed decides it all.
 * A storm of faults is followed by a calm, in which everything has to come right again.
 */
#ifndef SJ_TESTS_SIMULATION_SIMULATION_H
#define SJ_TESTS_SIMULATION_SIMULATION_H

#include "tally.h"

#include "voice/wire/wire.h"

#include <sanjuro/sanjuro.h>
#include <sanjuro/voice.h>

#define MS SJ_MILLISECOND
#define PROTOCOL_ID 0x51
#define TOKEN_LIFETIME 10

enum {
    MOST_MACHINES = 3,
    MOST_PLAYERS = 32, /* one bit each */
    GUESTS = 4,
    MOST_TOKENS = 4096,
    MOST_FRAMES = 16384,
    MOST_UNRELIABLE = 1024, /* on one connection */
    ARCHIVE_SIZE = 64
};

/* Each is the last byte of a node's IP address. */
enum {
    FIRST_MACHINE = 1,
    FIRST_PLAYER = FIRST_MACHINE + MOST_MACHINES,
    RELAY_AUDIO = FIRST_PLAYER + MOST_PLAYERS,
    RELAY_CONTROL,
    LINK,
    FIRST_GUEST,
    STRANGER = FIRST_GUEST + GUESTS,
    NODES
};

/* Channels. The reliable ones come first. */
enum {
    CHAT,
    FILES,
    STATE,
    VOICE
};

/* Message types. */
enum {
    NOTE,
    PARCEL,
    SOUND
};

typedef struct packet {
    struct packet *next;
    uint64_t due;
    sj_address from, to;
    size_t size;
    uint8_t data[];
} packet;

typedef struct node {
    sj_transport transport;
    sj_address address;
    packet *inbox; /* in order of arrival */
    uint64_t mute_until, deaf_until, stalled_until, loading_until;
    int64_t clock_error; /* in seconds */
    /* Sees each datagram as it is read, and loses it by giving false. */
    bool (*tap)(const struct node *at, const packet *arrived);
} node;

/* The reliable messages of one end, once its connection is over. */
typedef struct account {
    bool settled, orderly;
    uint32_t sent[STATE], received[STATE];
} account;

/* What a token stands for. Its number travels as user data. */
typedef struct grant {
    uint64_t issued_at;
    uint32_t player, connections, seatings;
    uint32_t opened_in[MOST_MACHINES]; /* a machine's `life`, or 0 */
    bool presented_again;
    account accounts[2]; /* the server's, then the client's */
} grant;

/* One end of one connection. */
typedef struct end {
    bool up;
    sj_client *client; /* or else these two */
    sj_server *server;
    sj_peer peer;
    uint32_t grant;
    uint32_t sent[STATE + 1], received[STATE];
    uint8_t seen[MOST_UNRELIABLE / 8];
    bool probed, heard_in_calm;
    bool closing; /* in good order, and nothing has cut that short */
} end;

typedef struct spot {
    int32_t x, y;
    uint32_t world;
} spot;

typedef struct seat {
    end end;
    uint32_t player;
    /* What the scene has accepted. */
    bool placed, tuned;
    spot spot;
} seat;

typedef struct machine {
    node *node;
    sj_server *server;
    sj_voice_router *router;
    uint32_t flags, rejoin, slots, history;
    uint32_t life;                       /* grows with each crash, which forgets the used tokens */
    uint64_t started_at, earliest_start; /* by its wall clock, in this life */
    seat seats[MOST_PLAYERS];
} machine;

typedef struct player {
    node *node;
    sj_client *client;
    end end;
    uint8_t token[SJ_TOKEN_SIZE];
    uint32_t grant; /* of that token, or 0 */
    uint64_t dial_at, talk_until;
    uint16_t sequence;
    spot spot;
    uint32_t last_frame;
} player;

/* Sets of players. */
typedef struct frame {
    uint32_t may_hear, must_hear, heard;
    bool routed;
} frame;

/* Chances are in thousandths: of a datagram for the first five, and of an allocation. */
typedef struct weather {
    uint32_t loss, duplication, delay, corruption, replay, memory;
    uint32_t mishaps; /* of a tick */
    uint64_t latency;
} weather;

extern struct simulation {
    uint64_t seed, random, digest;
    uint64_t now, tick;
    bool verbose, failed, calm, radio, has_town;
    bool bare; /* no schema */
    bool fair; /* no fault but loading */
    weather weather;
    int32_t timeout;
    uint8_t key[SJ_KEY_SIZE];
    size_t live_bytes;
    uint32_t endings; /* of connections, at either end */
    uint32_t machine_count, player_count, grant_count, frame_count;
    node nodes[NODES];
    packet *archive[ARCHIVE_SIZE];
    machine machines[MOST_MACHINES];
    player players[MOST_PLAYERS];
    grant grants[MOST_TOKENS];
    frame frames[MOST_FRAMES];
} sim;

/* chance.c */
extern const sj_allocator allocator;
bool chance_install(void);
void chance_seed(uint64_t seed);
uint32_t below(uint32_t limit);
bool chance(uint32_t thousandths);
void digest(uint64_t value);
/* These two take a node. */
uint64_t wall_clock(void *context);
void write_log(void *context, sj_log_level level, const char *line);
/* Whether it is SJ_OK. Anything else but a lack of memory in the storm is a failure. */
bool succeeded(sj_result result);

/* network.c */
void network_open(void);
void network_close(void);
void network_replay(void);
void network_forget(node *at);
void network_readdress(node *at);
/* False in a stall. */
bool node_runs(const node *at);

/* traffic.c */
extern const sj_schema schema;
void end_send(end *from);
void end_receive(end *at, const sj_event *event);
void end_receive_payload(end *at, const sj_event *event);
void end_finish(end *at, sj_reason reason);
bool ends_agree(const end *a, const end *b);

/* machines.c */
void machine_tick(machine *m);
void machine_stop(machine *m);
void machine_restart(machine *m);

/* players.c */
void player_tick(player *p);
void player_stop(player *p);
bool player_has_recovered(const player *p);

/* speech.c */
#define CANNED_SIZE 12
sj_wire canned_frame(uint8_t opus[CANNED_SIZE], uint16_t sequence, uint32_t label);
uint32_t canned_label(const sj_wire *sound);
void speech_stage(machine *m);
void speech_route(machine *m, const sj_event *event);
void speech_say(player *p);
void speech_hear(const player *p, const sj_voice_packet *sound);
bool speech_was_heard(const player *p);

/* town.c: a relay, its link and its guests */
void town_open(void);
void town_close(void);
void town_tick(void);
void town_strike(void);
/* Once all is well: a guest crashes, and the link is never told that their session ended. */
void town_strike_again(void);
bool town_has_recovered(void);

/* faults.c */
void weather_choose(void);
void faults_strike(void);
void faults_stop(void);

/* run.c: leaves the outcome in `sim.failed` and `sim.digest` */
void run_seed(uint64_t seed, bool verbose);

#endif
