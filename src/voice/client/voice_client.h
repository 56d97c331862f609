/* The inside of sj_voice_client. */
#ifndef SJ_VOICE_CLIENT_VOICE_CLIENT_H
#define SJ_VOICE_CLIENT_VOICE_CLIENT_H

#include "voice/client/dialer.h"
#include "voice/secure/voice_port.h"
#include "voice/wire/stall.h"

#include <sanjuro/voice/client.h>

struct sj_voice_client {
    sj_allocator allocator;
    sj_report report;
    sj_log_fn log;
    void *context;
    sj_voice_audio *audio;
    sj_address relay, token_sender;
    sj_port port, token_port;
    sj_udp spare;   /* takes turns with the socket in `port` while requests go unanswered */
    sj_udp retired; /* the spare before that, which only listens */
    sj_log_gate stranger_gate;
    uint64_t now, real_now, sent_at;
    sj_stall stall;
    sj_voice_client_status status;

    sj_dialer dialer;
    bool given_private; /* the application has a safer channel than the token port */
    uint32_t attempts;
    uint32_t unanswered; /* requests since the latest Ack or new token */
    uint32_t verdict;    /* the trouble to report if this attempt ends as it stands */
    uint64_t dial_at, refused_until;

    /* A token that is used only if the session proves to be dead. */
    bool has_offer, offer_was_given;
    sj_voice_token offer;
    uint64_t offered_at;

    bool connected;
    sj_cipher cipher;
    sj_prefixes prefixes;
    uint64_t heard_at, pinged_at;
    uint32_t busy;
    uint32_t stamp_base; /* so that pings do not show the machine's uptime */
};

/* The next tick, after `now` is set. */
void sj_voice_client_run(sj_voice_client *client);

/* When it is next due if nothing arrives or is captured. */
uint64_t sj_voice_client_due(const sj_voice_client *client);

/* source_port.c: picks the socket for the request that is about to be written. */
void sj_voice_client_choose_port(sj_voice_client *client);
/* Exchanges the socket in `port` with the spare or the retired one. False if that is closed. */
bool sj_voice_client_swap_port(sj_voice_client *client, sj_udp *resting);
void sj_voice_client_close_spares(sj_voice_client *client);

sj_result sj_voice_client_take_token(sj_voice_client *client, const sj_voice_token *token,
                                     bool trusted);
void sj_voice_client_hold_offer(sj_voice_client *client, const sj_voice_token *token, bool given);
void sj_voice_client_say_goodbye(sj_voice_client *client);

#endif
