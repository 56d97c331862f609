/*
 * Which port a client dials from. A NAT or a container's forwarder can hold stale state that drops
 * all from one port, for as long as that port goes on sending, so the client has to move. But the
 * relay gives a token to the first address that presents it, and silence does not tell whether a
 * request arrived. So the port that began is kept, and takes turns with new ones. Whichever of
 * them asks, the relay sends its Ack to the one that holds the claim, so all are listened to.
 */
#include "voice/client/voice_client.h"

/* Requests that the first port has to itself, which take 1.5 s. */
#define PATIENCE 4
/* A port is then open for 16 s after its last turn, which outlasts any claim that it made. */
#define TURNS_PER_PORT 3

/* The old spares are held while the system picks a port, so that it cannot pick the same. */
static void renew_spare(sj_voice_client *client)
{
    sj_udp fresh;
    sj_address any = {.family = client->relay.family};
    if (sj_udp_open(&fresh, &any, &client->port.options, NULL) != SJ_OK) return;
    sj_udp_close(&client->retired);
    client->retired = client->spare;
    client->spare = fresh;
}

bool sj_voice_client_swap_port(sj_voice_client *client, sj_udp *resting)
{
    if (resting->socket == SJ_NO_SOCKET) return false;
    sj_udp current = client->port.udp;
    client->port.udp = *resting;
    *resting = current;
    return true;
}

void sj_voice_client_close_spares(sj_voice_client *client)
{
    sj_udp_close(&client->spare);
    sj_udp_close(&client->retired);
}

void sj_voice_client_choose_port(sj_voice_client *client)
{
    if (client->port.own_transport || client->port.broken) return;
    if (client->connected) {
        /* If the session turns out to be dead, a new port has the very next turn. */
        client->unanswered += client->unanswered < PATIENCE;
        return;
    }
    if (!client->dialer.has_keys) {
        client->unanswered = 0;
        /* No token has been presented yet, so nothing ties the client to its last session's port.
         */
        if (client->status.sessions) renew_spare(client);
        sj_voice_client_swap_port(client, &client->spare);
        sj_voice_client_close_spares(client);
    }
    uint32_t turn = client->unanswered++;
    if (turn < PATIENCE) return;
    if ((turn - PATIENCE) % (2 * TURNS_PER_PORT) == 0) renew_spare(client);
    sj_voice_client_swap_port(client, &client->spare);
}
