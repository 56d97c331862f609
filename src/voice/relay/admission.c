/* A relay's tokens, and asking the game server for new ones. */
#include "base/address.h"
#include "base/clock.h"
#include "voice/relay/relay.h"
#include "voice/scene/settings.h"

#include <sodium.h>

#define REMEMBERED (600 * SJ_SECOND)
/* A game server may well send a position just before the token. */
#define GRACE SJ_SECOND
/* A player without the client never uses a token, so the pause between requests doubles. */
#define FIRST_PAUSE (5 * SJ_SECOND)
#define DOUBLINGS 5

void sj_relay_withdraw(sj_voice_relay *relay, sj_caller *caller)
{
    sj_pass *pass =
        caller->token_expires_at ? sj_table_find(&relay->passes, caller->token_id) : NULL;
    if (pass) {
        pass->expires_at = 0;
        sodium_memzero(&pass->token, sizeof pass->token);
    }
    caller->token_expires_at = 0;
}

void sj_relay_spend(sj_voice_relay *relay, const uint8_t id[SJ_TOKEN_ID_SIZE])
{
    sj_pass *pass = sj_table_find(&relay->passes, id);
    if (!pass) return;
    sj_caller *caller = &relay->callers[pass->player];
    if (memcmp(caller->token_id, id, SJ_TOKEN_ID_SIZE) == 0) sj_relay_withdraw(relay, caller);
    pass->spent = true;
}

/* The id has passed to someone else, though the game server never said that its holder left. */
static bool is_elsewhere(const sj_session *session, const sj_address *host)
{
    const sj_address *known = session->host.family ? &session->host : &session->address;
    return sj_session_is_open(session) && host->family && !sj_same_host(known, host);
}

void sj_relay_bind(sj_voice_relay *relay, uint32_t player, const sj_voice_token *token,
                   const sj_address *host, uint64_t lifetime)
{
    uint64_t now = relay->scene->now;
    sj_caller *caller = &relay->callers[player];
    uint8_t id[SJ_TOKEN_ID_SIZE];
    sj_token_id(token->secret, id);
    bool inherited = caller->inherited;
    caller->inherited = false;
    caller->stamp = relay->scene->stamp;
    sj_pass *pass = sj_table_find(&relay->passes, id);
    /* Saying it again neither revives a spent token, nor frees a pending one from its claim. */
    if (pass && (pass->spent || (pass->player == player && now < pass->expires_at))) return;
    if (pass) {
        sj_caller *former = &relay->callers[pass->player];
        if (memcmp(former->token_id, id, sizeof id) == 0) sj_relay_withdraw(relay, former);
        if (memcmp(former->pending_id, id, sizeof id) == 0) sj_relay_end_pending(relay, former);
        sj_table_remove(&relay->passes, pass);
    }
    /* A restart deals the ids anew, and two players on one host may have swapped theirs. */
    if (inherited || is_elsewhere(&caller->live, host))
        sj_relay_end_live(relay, caller, "the id was reused");
    sj_relay_end_pending(relay, caller);
    sj_relay_withdraw(relay, caller);

    /* A token that is forgotten is refused, so making room admits nobody. */
    if (sj_table_is_full(&relay->passes))
        sj_table_remove(&relay->passes, sj_table_expired(&relay->passes, SJ_NEVER));
    uint64_t expires_at = sj_after(now, lifetime);
    pass = sj_table_add(&relay->passes, id, sj_after(expires_at, REMEMBERED));
    pass->token = *token;
    pass->player = (uint16_t)player;
    pass->expires_at = expires_at;
    pass->host = *host;
    memcpy(caller->token_id, id, sizeof id);
    caller->token_expires_at = sj_max(expires_at, 1);
}

void sj_relay_start_tokens(sj_voice_relay *relay)
{
    for (size_t i = 0; i < SJ_VOICE_RELAY_PLAYERS; i++) {
        sj_caller *caller = &relay->callers[i];
        sj_pass *pass =
            caller->token_expires_at ? sj_table_find(&relay->passes, caller->token_id) : NULL;
        if (!pass) continue;
        pass->expires_at = caller->token_expires_at = sj_after(relay->scene->now, pass->expires_at);
        sj_table_renew(&relay->passes, pass, sj_after(pass->expires_at, REMEMBERED));
    }
}

sj_result sj_voice_relay_admit(sj_voice_relay *relay, uint32_t player, const sj_address *host,
                               uint32_t kind, uint64_t lifetime_ns, sj_voice_token *token)
{
    sj_result result =
        relay && token ? sj_scene_check_player(relay->scene, player) : SJ_ERR_ARGUMENT;
    if (result != SJ_OK) return result;
    if (kind > SJ_VOICE_TOKEN_PRIVATE || lifetime_ns == 0 ||
        lifetime_ns > SJ_LONGEST_TOKEN_SECONDS * SJ_SECOND)
        return SJ_ERR_ARGUMENT;
    sj_address from = host ? *host : (sj_address){0};
    sj_address_normalize(&from);
    token->kind = kind;
    randombytes_buf(token->secret, sizeof token->secret);
    sj_relay_bind(relay, player, token, &from, lifetime_ns);
    return SJ_OK;
}

static bool is_provided_for(const sj_caller *caller)
{
    return caller->token_expires_at || sj_session_is_open(&caller->live) ||
           sj_session_is_open(&caller->pending);
}

void sj_relay_note_presence(sj_voice_relay *relay, sj_caller *caller)
{
    if (caller->wants_token || is_provided_for(caller)) return;
    caller->wants_token = true;
    caller->ask_at = sj_max(caller->ask_at, relay->scene->now + GRACE);
}

void sj_relay_sweep_token(sj_voice_relay *relay, sj_caller *caller)
{
    uint64_t now = relay->scene->now;
    if (caller->token_expires_at && now >= caller->token_expires_at) {
        sj_relay_withdraw(relay, caller);
        caller->wants_token = true;
    }
    if (is_provided_for(caller)) caller->wants_token = false;
    if (!caller->wants_token || now < caller->ask_at) return;
    caller->wants_token = false;
    caller->ask_at = now + (FIRST_PAUSE << caller->asks);
    if (caller->asks < DOUBLINGS) caller->asks++;
    sj_router_raise(relay->router, SJ_VOICE_EVENT_NEEDS_TOKEN, sj_caller_id(relay, caller),
                    SJ_VOICE_NONE);
}
