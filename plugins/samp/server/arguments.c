#include "arguments.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

cell call_refuse(const struct call *call, const char *format, ...)
{
    struct complaints *complaints = call->complaints;
    if (call->plugin->now < complaints->silent_until) {
        complaints->held_back++;
        return 0;
    }
    char cause[200], tail[64] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (complaints->held_back)
        snprintf(tail, sizeof tail, " (%lu more wrong calls not shown)", complaints->held_back);
    plugin_log(call->plugin, "%s: %s%s", call->signature->name, cause, tail);
    *complaints = (struct complaints){.silent_until = call->plugin->now + SJ_SECOND};
    return 0;
}

static bool is_in_range(const struct call *call, const struct parameter *parameter, double value)
{
    return (value >= parameter->low && value <= parameter->high) ||
           call_refuse(call, "%s must be %.10g to %.10g, not %.10g", parameter->name,
                       parameter->low, parameter->high, value);
}

static bool read_one(const struct call *call, const struct parameter *parameter, cell value,
                     struct argument *argument)
{
    argument->whole = (uint32_t)value;
    memcpy(&argument->real, &value, sizeof argument->real);
    switch (parameter->kind) {
    case ARGUMENT_WHOLE: return is_in_range(call, parameter, value);
    case ARGUMENT_HEADING:
        return argument->real == INFINITY || is_in_range(call, parameter, (double)argument->real);
    case ARGUMENT_REAL: return is_in_range(call, parameter, (double)argument->real);
    case ARGUMENT_CHANNEL:
        return sj_voice_scene_has_channel(call->plugin->scene, argument->whole) ||
               call_refuse(call, "there is no channel %ld", (long)value);
    default:
        return amx_string(call->plugin->table, call->script, value, argument->text,
                          sizeof argument->text) ||
               call_refuse(call, "%s is not a string", parameter->name);
    }
}

bool call_read(struct call *call, const cell *params)
{
    const struct parameter *parameters = call->signature->parameters;
    cell wanted = 0, given = params[0] / (cell)sizeof(cell);
    while (wanted < MOST_ARGUMENTS && parameters[wanted].kind != ARGUMENT_END)
        wanted++;
    bool may_omit_last = wanted > 0 && parameters[wanted - 1].kind == ARGUMENT_HEADING;
    if (params[0] % (cell)sizeof(cell) != 0 ||
        (given != wanted && !(may_omit_last && given == wanted - 1)))
        return call_refuse(call, "takes %ld arguments, not %ld: is voicechat.inc the right one?",
                           (long)wanted, (long)given);
    if (given < wanted) call->arguments[given].real = INFINITY;
    for (cell i = 0; i < given; i++)
        if (!read_one(call, &parameters[i], params[i + 1], &call->arguments[i])) return false;
    return true;
}
