// A server and a client on virtual time, and the checks that tests are made of.
#ifndef RIG_H
#define RIG_H

#include <netcore.h>

#define EXPECT(condition) expect((condition) != 0, #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == NC_STATUS_OK)
#define FAILS(call, status, words) EXPECT((call) == (status) && error_has(words))
#define COUNT(array) (sizeof(array) / sizeof *(array))
// Runs frames until the condition holds, for at most 20 s.
#define RUN_UNTIL(rig, condition)                              \
    for (int frames = 0; !(condition); frames++) {             \
        expect(frames < 2000, #condition, __FILE__, __LINE__); \
        rig_frame(rig);                                        \
    }

enum { FRAME_NS = 10000000, SERVER = 0, CLIENT = 1, NOTE = 1 };

typedef struct {
    uint32_t number;
} Note;

typedef struct Rig Rig;
struct Rig {
    NcService *server, *client;
    NcTransport *transports[2];
    uint64_t now_ns, client_id;
    // For each side: how many events of each kind it has had, and its latest note and reason.
    int seen[2][NC_EVENT_KIND_RESUMED + 1];
    NcEvent note_event[2];
    Note note[2];
    NcReason reason[2];
    char words[2][64];
    void (*on_message)(Rig *rig, int side, const NcEvent *event);
    void (*on_tick)(Rig *rig, uint32_t tick);
    void (*on_frame)(Rig *rig);
};

void expect(int holds, const char *what, const char *file, int line);
int error_has(const char *words);
int is_near(float value, float expected, float tolerance);
NcSlice text(const char *string);

// A protocol with `Note`.
NcProtocol *make_protocol(void);
// Two stopped services, with transports in memory. It destroys the protocol.
Rig rig_create(NcProtocol *protocol);
void rig_enable_prediction(const Rig *rig);
void rig_start(Rig *rig, const NcServerConfig *server, const NcClientConfig *client);
void rig_connect(Rig *rig);
void rig_frame(Rig *rig);
void rig_run(Rig *rig, int frames);
void rig_destroy(Rig *rig);

#endif
