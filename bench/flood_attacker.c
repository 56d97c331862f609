/* The attacker hears every player and can forge their addresses, since it holds their sockets. */
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "bench.h"
#include "flood.h"
#include "loopback.h"

#define STRANGERS 64

enum attack {
    NOISE,
    FORGED_REQUEST,
    REPLAYED_REQUEST,
    FORGED_PACKET,
    LARGE_FORGED_PACKET,
    REPLAYED_PACKET,
    STRAY_PACKET,
    FORGED_STRAY_PACKET,
    ATTACKS
};

/* Says whether it should come from the address of the player who was tapped. */
static bool concoct(enum attack attack, const wiretap *tap, uint64_t random, recording *out)
{
    *out = attack == FORGED_REQUEST || attack == REPLAYED_REQUEST ? tap->first : tap->latest;
    switch (attack) {
    case NOISE:
        memcpy(out->data, &random, sizeof random);
        out->size = 1 + (size_t)(random >> 32) % SJ_MAX_DATAGRAM_SIZE;
        return false;
    case FORGED_REQUEST:
        /* A new tag is in no history, so only decryption can expose it. */
        memcpy(out->data + out->size - sizeof random, &random, sizeof random);
        return false;
    case LARGE_FORGED_PACKET:
    case FORGED_PACKET:
        /* Likewise a sequence number that is still to come. */
        out->data[3]++;
        if (attack == LARGE_FORGED_PACKET) out->size = SJ_MAX_PAYLOAD_SIZE;
        return true;
    case FORGED_STRAY_PACKET:
        /* Near enough to its victim's that a server which follows clients must try it. */
        out->data[2]++;
        return false;
    default: return attack == REPLAYED_PACKET;
    }
}

bool flood_attack(flood *f)
{
    int strangers[STRANGERS];
    for (size_t i = 0; i < STRANGERS; i++)
        if ((strangers[i] = loopback_open(NULL)) < 0) return false;
    for (uint64_t limit = sj_now() + FLOOD_SETUP_LIMIT; !f->began_at; usleep(1000))
        if (sj_now() > limit) return false;

    uint64_t seed = 1, sent = 0;
    uint16_t port = sj_server_address(f->server)->port;
    for (uint64_t end = f->began_at + f->duration; sj_now() < end;) {
        for (enum attack attack = 0; attack < ATTACKS; attack++) {
            uint64_t random = sj_random_next(&seed);
            const wire *victim = &f->wires[random % f->players];
            recording junk;
            bool spoofed = concoct(attack, victim->tap, random, &junk);
            int from = spoofed ? victim->socket : strangers[(random >> 16) % STRANGERS];
            sent += loopback_send(from, port, junk.data, junk.size);
        }
    }
    f->junk = sent;
    return true;
}
