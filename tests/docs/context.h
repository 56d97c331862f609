/* What the fragments of C in the docs take for granted. They are compiled, but never linked. */
#ifndef TESTS_DOCS_CONTEXT_H
#define TESTS_DOCS_CONTEXT_H

#include <sanjuro/fleet.h>
#include <sanjuro/voice.h>
#include <stdatomic.h>

/* A page that repeats these declarations must agree with them. */
#include "../../plugins/samp/client/exports.h"

enum {
    CHAT,
    SQUAD
};

extern sj_client *client;
extern sj_server *server;
extern sj_voice_link *link;
extern sj_voice_scene *scene;
extern sj_voice_position position;
extern sj_voice_token token;
extern uint32_t player, slot;
extern uint64_t next_tick;
extern atomic_bool loading;

void send_privately(uint32_t to, const sj_voice_token *secret);

#endif
