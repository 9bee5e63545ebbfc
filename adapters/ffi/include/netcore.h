// The C interface to netcore. docs/c.md is the guide.
// Generated from adapters/ffi/src by `UPDATE_HEADER=1 cargo test -p netcore-ffi header`.
//
// - A function returns NC_STATUS_OK, or a status that nc_last_error() explains.
// - A pointer may be null only where its function says so, or for an array of no items. Otherwise
//   it must be valid for the call; the library keeps none but a callback's `user`.
// - Strings are UTF-8 and end in a zero. A flag is a uint8_t, and anything but 0 is true.
// - A struct that begins with `struct_size` needs its sizeof there, so that it can grow.
// - A call on an array does every item that it can, and reports the first that failed.
// - A call that fills an array sets `count` to the number of items that there are. If that is over
//   `capacity`, it fills what fits and returns NC_STATUS_BUFFER_TOO_SMALL.
// - A handle may move between threads. A call on one that is in use returns NC_STATUS_BUSY.

#ifndef NETCORE_H
#define NETCORE_H

#include <stddef.h>
#include <stdint.h>

// The first designators of an NcField, for a member of a struct.
#define NC_MEMBER(type, member, member_kind) \
    .name = #member, .kind = (member_kind), .offset = offsetof(type, member)
// The designators of an NcField whose parts are this array.
#define NC_PARTS(array) .parts = (array), .part_count = sizeof(array) / sizeof *(array)
// The designators of an NcMessageType or an NcComponentType, for a struct with this array of fields.
#define NC_STRUCT(type, array) \
    .name = #type, .fields = (array), .field_count = sizeof(array) / sizeof *(array), .size = sizeof(type)

// Rises with each change that breaks a program built against an older header.
#define NC_ABI_VERSION 1

// To clients: an `NcTrafficBatch`.
#define NC_MESSAGE_TRAFFIC_BATCH 32776

// To clients: an `NcVehicleSpawn`.
#define NC_MESSAGE_VEHICLE_SPAWN 32777

// To clients: an `NcDespawn`.
#define NC_MESSAGE_VEHICLE_DESPAWN 32778

// To the server: an `NcVehicleInput`.
#define NC_MESSAGE_VEHICLE_INPUT 32779

// To clients: an `NcPedestrianSpawn`.
#define NC_MESSAGE_PEDESTRIAN_SPAWN 32780

// To clients: an `NcDespawn`.
#define NC_MESSAGE_PEDESTRIAN_DESPAWN 32781

// To clients: an `NcPedestrianTransformBatch`.
#define NC_MESSAGE_PEDESTRIAN_TRANSFORM_BATCH 32782

// To clients: an `NcPedestrianState`.
#define NC_MESSAGE_PEDESTRIAN_STATE 32783

// To clients: an `NcPedestrianCustomAnim`.
#define NC_MESSAGE_PEDESTRIAN_CUSTOM_ANIM 32784

// To clients: an `NcPedestrianRagdoll`.
#define NC_MESSAGE_PEDESTRIAN_RAGDOLL 32785

// To the server: no struct, so its size is 0.
#define NC_MESSAGE_PEDESTRIAN_INITIAL_STATE_REQUEST 32786

// To clients: an `NcPedestrianInitialStateSnapshot`.
#define NC_MESSAGE_PEDESTRIAN_INITIAL_STATE_SNAPSHOT 32787

// To clients: an `NcTrafficLightSnapshot`.
#define NC_MESSAGE_TRAFFIC_LIGHT_SNAPSHOT 32788

// To clients: an `NcTrafficLightBatch`.
#define NC_MESSAGE_TRAFFIC_LIGHT_BATCH 32789

// To the server: no struct, so its size is 0.
#define NC_MESSAGE_PLAYER_READY 32790

// To the server: an `NcCullPoint`.
#define NC_MESSAGE_CULL_POINT 32791

// To the server: an `NcOccupancy`.
#define NC_MESSAGE_VEHICLE_ENTER_REQUEST 32792

// To clients: an `NcOccupancy`.
#define NC_MESSAGE_VEHICLE_ENTERED 32793

// To clients: an `NcOccupancyRefusal`.
#define NC_MESSAGE_VEHICLE_ENTER_REFUSED 32794

// To the server: an `NcOccupancy`.
#define NC_MESSAGE_VEHICLE_EXIT_REQUEST 32795

// To clients: an `NcOccupancy`.
#define NC_MESSAGE_VEHICLE_EXITED 32796

// To clients: an `NcOccupancyRefusal`.
#define NC_MESSAGE_VEHICLE_EXIT_REFUSED 32797

// A vehicle is near enough to be heard.
#define NC_VEHICLE_SOUND 1

// It is under full physics, not kinematic.
#define NC_VEHICLE_PHYSICS 2

// Its horn is sounding.
#define NC_VEHICLE_HORN 4

// It is braking.
#define NC_VEHICLE_BRAKING 8

// A refusal gives no reason. Those from 128 up are the game's to define.
#define NC_REFUSAL_UNSPECIFIED 0

// The vehicle does not exist.
#define NC_REFUSAL_NO_SUCH_VEHICLE 1

// It has no free seat.
#define NC_REFUSAL_OCCUPIED 2

// The player is too far from it.
#define NC_REFUSAL_TOO_FAR 3

// It is locked.
#define NC_REFUSAL_LOCKED 4

// The player is already in a vehicle.
#define NC_REFUSAL_ALREADY_INSIDE 5

// The player is not in this vehicle.
#define NC_REFUSAL_NOT_INSIDE 6

// It is moving too fast.
#define NC_REFUSAL_MOVING 7

// Added to a number from the library's own range of messages or components.
#define NC_LIBRARY_ID 32768

// In a message: an integer takes 8 bits for each 7 that it needs.
#define NC_FIELD_VARINT 1

// In a component: the field changes in steps, though the component is interpolated.
#define NC_FIELD_STEPPED 2

// In a component: only the entity's owner gets the field. For others it is zero.
#define NC_FIELD_OWNER_ONLY 4

// In a component: all but the owner get the field.
#define NC_FIELD_OTHERS_ONLY 8

// In a component: the field travels whole, as in a message, in at most `max_length` bytes. Types
// that a Rust component can hold only that way, such as lists, always do.
#define NC_FIELD_ENCODED 16

// How many low bits of an entity's id can index the game's own arrays.
#define NC_ENTITY_INDEX_BITS 20

// Where a client's id is asked for, stands for the server. A server counts its clients from 1.
#define NC_SERVER 0

// Where a recipient is asked for, stands for every connected client.
#define NC_ALL_CLIENTS 18446744073709551615ull

// A transport's `receive` has nothing for now.
#define NC_ARRIVAL_NONE 0

// It has written a datagram, its length and its sender.
#define NC_ARRIVAL_DATAGRAM 1

// Its own connection to the peer that it has written has ended.
#define NC_ARRIVAL_CLOSED 2

// How a call went.
enum NcStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It did what was asked.
    NC_STATUS_OK,
    // A pointer is null, or an argument or a setting breaks a rule.
    NC_STATUS_INVALID_ARGUMENT,
    // The call does not fit what the service is doing, or needs a part that was not enabled.
    NC_STATUS_INVALID_STATE,
    // There is no such client, entity, message, component or prefab, or no longer one.
    NC_STATUS_NOT_FOUND,
    // A value is NaN, infinite, too long or out of its field's range.
    NC_STATUS_INVALID_VALUE,
    // The bytes are no message of this type.
    NC_STATUS_MALFORMED,
    // The message is too large for its channel.
    NC_STATUS_TOO_LARGE,
    // A queue or a table has reached its limit.
    NC_STATUS_FULL,
    // The output has no room for all that there is.
    NC_STATUS_BUFFER_TOO_SMALL,
    // This side may not send the message, or write the entity.
    NC_STATUS_NOT_ALLOWED,
    // The system refused a socket, a name or random bytes.
    NC_STATUS_SYSTEM,
    // The library was built without the feature.
    NC_STATUS_UNSUPPORTED,
    // The handle is in use, by another thread or by the call that runs this callback.
    NC_STATUS_BUSY,
    // A bug in the library. The handle can only be destroyed.
    NC_STATUS_PANIC,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcStatus NcStatus;
#else
typedef uint32_t NcStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How much a line of the log matters.
enum NcLogLevel
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Something has failed.
    NC_LOG_LEVEL_ERROR,
    // Something needs a look.
    NC_LOG_LEVEL_WARNING,
    // The course of a session.
    NC_LOG_LEVEL_INFO,
    // Details, such as why a message was dropped.
    NC_LOG_LEVEL_DEBUG,
    // Everything.
    NC_LOG_LEVEL_TRACE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcLogLevel NcLogLevel;
#else
typedef uint32_t NcLogLevel;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a member of a struct is: its C type, and the Rust type that it talks to.
enum NcType
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A flag of one byte: `bool`.
    NC_TYPE_BOOL = 1,
    // `uint8_t`.
    NC_TYPE_U8,
    // `uint16_t`.
    NC_TYPE_U16,
    // `uint32_t`.
    NC_TYPE_U32,
    // `uint64_t`.
    NC_TYPE_U64,
    // `int8_t`.
    NC_TYPE_I8,
    // `int16_t`.
    NC_TYPE_I16,
    // `int32_t`.
    NC_TYPE_I32,
    // `int64_t`.
    NC_TYPE_I64,
    // `float`.
    NC_TYPE_F32,
    // `double`.
    NC_TYPE_F64,
    // An `NcSlice` of UTF-8: a string. One that the library gives is also followed by a zero.
    NC_TYPE_TEXT,
    // `char[size]`, ending in a zero: a string. `max_length` must be set, and less than `size`.
    NC_TYPE_CHARS,
    // An `NcSlice` of bytes: `Vec<u8>`.
    NC_TYPE_BYTES,
    // `float[3]`: `Half3`, in 6 bytes.
    NC_TYPE_HALF3,
    // A `float` in degrees: `PackedYaw`, in 1 byte.
    NC_TYPE_PACKED_YAW,
    // A `float` in degrees: `Angle16`, in 2 bytes.
    NC_TYPE_ANGLE,
    // `float[4]` as x, y, z, w: `PackedRotation`, in 4 bytes.
    NC_TYPE_ROTATION,
    // A `uint8_t` of `bits` switches: `FlagByte`.
    NC_TYPE_FLAGS,
    // `uint32_t`: `Tick`.
    NC_TYPE_TICK,
    // `uint64_t`: `ClientId`.
    NC_TYPE_CLIENT,
    // `uint64_t`: `EntityId` in a message, and `Option<EntityId>`, with 0 for none, in a component.
    NC_TYPE_ENTITY,
    // A struct of `size` bytes, whose members are `parts`.
    NC_TYPE_STRUCT,
    // An enum of `size` bytes, 4 by default, counting from 0. `parts` name its variants.
    //
    // If variants have `parts` of their own, it is a struct that begins with a `uint32_t` tag.
    NC_TYPE_ENUM,
    // A struct of `size` bytes that begins with a flag, and holds its one part if that is set.
    NC_TYPE_OPTION,
    // An `NcSlice` of its one part: `Vec`.
    NC_TYPE_LIST,
    // An `NcSlice` of its one part, which takes whole bytes on the wire: `Records`.
    NC_TYPE_RECORDS,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcType NcType;
#else
typedef uint32_t NcType;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How clients show a component, and who writes it.
enum NcStrategy
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A change shows when the display reaches its tick.
    NC_STRATEGY_AUTHORITATIVE,
    // The same, with floats, angles and rotations interpolated between ticks.
    NC_STRATEGY_INTERPOLATED,
    // Interpolated for others. The owner gets the entity's components as soon as they arrive.
    NC_STRATEGY_PREDICTED,
    // Interpolated, and the owner may propose values.
    NC_STRATEGY_OWNER_AUTHORITATIVE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcStrategy NcStrategy;
#else
typedef uint32_t NcStrategy;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What is promised about a message's arrival. None is ever delivered twice or in part.
enum NcDelivery
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It always arrives, after all earlier messages of its lane.
    NC_DELIVERY_RELIABLE_ORDERED,
    // It always arrives, and need not wait for earlier ones.
    NC_DELIVERY_RELIABLE_UNORDERED,
    // It may be lost, and is dropped if a later one of its lane has arrived.
    NC_DELIVERY_SEQUENCED,
    // It may be lost or overtaken. Like a sequenced one, it must fit in a datagram.
    NC_DELIVERY_UNRELIABLE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcDelivery NcDelivery;
#else
typedef uint32_t NcDelivery;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which way a message may travel.
enum NcDirection
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Either side may send it.
    NC_DIRECTION_BOTH,
    // Only the server may.
    NC_DIRECTION_TO_CLIENT,
    // Only a client may.
    NC_DIRECTION_TO_SERVER,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcDirection NcDirection;
#else
typedef uint32_t NcDirection;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an entity's pose consists of.
enum NcMotion
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A position, and an angle about the up axis.
    NC_MOTION_YAW,
    // A position and any rotation.
    NC_MOTION_FULL,
    // It has no pose, and so is near to everyone in its room.
    NC_MOTION_NONE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcMotion NcMotion;
#else
typedef uint32_t NcMotion;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which clients in its room see an entity. Its owner always does.
enum NcRelevance
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Those with a viewpoint that covers it.
    NC_RELEVANCE_NEARBY,
    // All of them.
    NC_RELEVANCE_ALWAYS,
    // Only those that it is shown to.
    NC_RELEVANCE_PRIVATE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcRelevance NcRelevance;
#else
typedef uint32_t NcRelevance;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an event of the display is about.
enum NcDisplayEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The client is in the room `id`, and every entity of its old one is despawned.
    NC_DISPLAY_EVENT_KIND_ROOM_ENTERED,
    // It has all that there was when it entered the room.
    NC_DISPLAY_EVENT_KIND_COMPLETE,
    // An entity of the prefab `id` has come, with its components, its owner and its parent.
    NC_DISPLAY_EVENT_KIND_SPAWNED,
    // An entity has ended, or left the client's interest.
    NC_DISPLAY_EVENT_KIND_DESPAWNED,
    // An entity that was already there has the new component `id`.
    NC_DISPLAY_EVENT_KIND_COMPONENT_ADDED,
    // The component `id` has a new value.
    NC_DISPLAY_EVENT_KIND_COMPONENT_CHANGED,
    // The entity no longer has the component `id`.
    NC_DISPLAY_EVENT_KIND_COMPONENT_REMOVED,
    // The entity has a new `owner`, or none.
    NC_DISPLAY_EVENT_KIND_OWNER_CHANGED,
    // The entity was attached to another, or freed.
    NC_DISPLAY_EVENT_KIND_PARENT_CHANGED,
    // The server emitted the message `id` on the entity.
    NC_DISPLAY_EVENT_KIND_MESSAGE,
    // The server did not take a proposal of the pose.
    NC_DISPLAY_EVENT_KIND_POSE_REFUSED,
    // The server did not take a proposal of the component `id`.
    NC_DISPLAY_EVENT_KIND_COMPONENT_REFUSED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcDisplayEventKind NcDisplayEventKind;
#else
typedef uint32_t NcDisplayEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// One of the world's axes.
enum NcAxis
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The first coordinate.
    NC_AXIS_X,
    // The second.
    NC_AXIS_Y,
    // The third.
    NC_AXIS_Z,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcAxis NcAxis;
#else
typedef uint32_t NcAxis;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The game's word on whether one client sees one entity in its room.
enum NcVisibility
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The entity's relevance and the client's viewpoints decide.
    NC_VISIBILITY_USUAL,
    // It does.
    NC_VISIBILITY_SHOWN,
    // It does not, unless it is the owner.
    NC_VISIBILITY_HIDDEN,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcVisibility NcVisibility;
#else
typedef uint32_t NcVisibility;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an event of the world is about.
enum NcWorldEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Nothing is left.
    NC_WORLD_EVENT_KIND_NONE,
    // A client that sees the entity calls on it, with the message `id`. It need not be the owner.
    NC_WORLD_EVENT_KIND_CALL,
    // The owner proposes `pose`. Set it, or call `nc_world_refuse`.
    NC_WORLD_EVENT_KIND_POSE_PROPOSED,
    // The owner proposes a value for the component `id`. Set it, or call `nc_world_refuse`.
    NC_WORLD_EVENT_KIND_COMPONENT_PROPOSED,
    // The owner has disconnected, and the entity is despawned.
    NC_WORLD_EVENT_KIND_OWNER_LEFT_DESPAWNED,
    // The owner has disconnected, and the entity stays.
    NC_WORLD_EVENT_KIND_OWNER_LEFT_RELEASED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcWorldEventKind NcWorldEventKind;
#else
typedef uint32_t NcWorldEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a second login of one account does.
enum NcSecondLogin
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The earlier connection ends.
    NC_SECOND_LOGIN_REPLACE,
    // The new one is rejected.
    NC_SECOND_LOGIN_REJECT,
    // Both play.
    NC_SECOND_LOGIN_ALLOW,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcSecondLogin NcSecondLogin;
#else
typedef uint32_t NcSecondLogin;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an event is about.
enum NcEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Nothing is left until the next `nc_receive`.
    NC_EVENT_KIND_NONE,
    // A valid message has come from `peer`.
    NC_EVENT_KIND_MESSAGE,
    // The server has started.
    NC_EVENT_KIND_SERVER_STARTED,
    // The server has stopped, and let go of its transports.
    NC_EVENT_KIND_SERVER_STOPPED,
    // The client has started.
    NC_EVENT_KIND_CLIENT_STARTED,
    // The client has stopped.
    NC_EVENT_KIND_CLIENT_STOPPED,
    // Server: `peer` waits for `nc_accept` or `nc_refuse`.
    NC_EVENT_KIND_JOIN_REQUESTED,
    // Server: `peer`, who asked to join, is gone without connecting.
    NC_EVENT_KIND_JOIN_ABANDONED,
    // Server: `peer` has connected.
    NC_EVENT_KIND_CLIENT_CONNECTED,
    // Server: `peer` is gone, for `reason`.
    NC_EVENT_KIND_CLIENT_DISCONNECTED,
    // Server: a transport has failed as `text` says, and its clients are gone.
    NC_EVENT_KIND_TRANSPORT_FAILED,
    // Client: it is in, and `peer` is its own id.
    NC_EVENT_KIND_CONNECTED,
    // Client: it never got in, for `reason`.
    NC_EVENT_KIND_CONNECT_FAILED,
    // Client: its connection has ended, for `reason`.
    NC_EVENT_KIND_DISCONNECTED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcEventKind NcEventKind;
#else
typedef uint32_t NcEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why a connection ended, or never began.
enum NcReason
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It has not.
    NC_REASON_NONE,
    // The client said goodbye.
    NC_REASON_LEFT,
    // The server said goodbye to everyone.
    NC_REASON_SERVER_STOPPED,
    // The server's game removed the client.
    NC_REASON_KICKED,
    // Nothing was heard for too long.
    NC_REASON_TIMED_OUT,
    // No server ever answered.
    NC_REASON_NO_ANSWER,
    // The server does not hold the pinned key.
    NC_REASON_WRONG_SERVER_KEY,
    // A new connection was made from the same address.
    NC_REASON_REPLACED,
    // The same account connected again.
    NC_REASON_LOGGED_IN_ELSEWHERE,
    // A reliable broadcast found the client's queue full.
    NC_REASON_BACKLOG,
    // One side sent what the protocol forbids.
    NC_REASON_VIOLATION,
    // The transport lost its own connection.
    NC_REASON_TRANSPORT_CLOSED,
    // Every place is taken.
    NC_REASON_SERVER_FULL,
    // The server runs another version of the game or of the wire protocol.
    NC_REASON_VERSION,
    // The two sides' messages, components or prefabs differ.
    NC_REASON_SCHEMA,
    // The server requires encryption.
    NC_REASON_ENCRYPTION,
    // The ticket is missing, forged or under an unknown key.
    NC_REASON_BAD_TICKET,
    // The ticket's time has passed.
    NC_REASON_EXPIRED_TICKET,
    // The ticket's account is already playing.
    NC_REASON_ALREADY_LOGGED_IN,
    // The server's game refused.
    NC_REASON_REFUSED,
    // One that this version does not know.
    NC_REASON_UNKNOWN,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcReason NcReason;
#else
typedef uint32_t NcReason;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a service is doing.
enum NcState
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Nothing runs, and it can be started.
    NC_STATE_STOPPED,
    // A client is on its way in.
    NC_STATE_CONNECTING,
    // A client is in.
    NC_STATE_CONNECTED,
    // A server or a host is running.
    NC_STATE_SERVING,
    // It is delivering its last messages and its goodbyes.
    NC_STATE_STOPPING,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcState NcState;
#else
typedef uint32_t NcState;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a service was started as.
enum NcMode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It is stopped.
    NC_MODE_NONE,
    // A server alone.
    NC_MODE_SERVER,
    // A client alone.
    NC_MODE_CLIENT,
    // A server with a client of its own.
    NC_MODE_HOST,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcMode NcMode;
#else
typedef uint32_t NcMode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// One of the library's transports. `docs/adapters.md` compares them.
enum NcSocket
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // UDP: the one to choose where it works.
    NC_SOCKET_UDP,
    // TCP.
    NC_SOCKET_TCP,
    // WebSocket. A client's address is a URL, and `wss://` needs the feature `tls`.
    NC_SOCKET_WEBSOCKET,
    // WebRTC data channels, with the feature `webrtc`.
    NC_SOCKET_WEBRTC,
    // laminar, with the feature `laminar`.
    NC_SOCKET_LAMINAR,
    // naia, with the feature `naia`.
    NC_SOCKET_NAIA,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcSocket NcSocket;
#else
typedef uint32_t NcSocket;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The work of one `nc_world_send_in_jobs`.
typedef struct NcJobs NcJobs;

// Joins one server and any number of clients without a socket.
typedef struct NcMemoryNetwork NcMemoryNetwork;

// What both sides must agree on. Build it in one function that both call, in any order.
typedef struct NcProtocol NcProtocol;

// A server, a client or a host.
//
// Each frame, call `nc_receive`, then `nc_poll` until nothing is left, send, and call `nc_flush`.
typedef struct NcService NcService;

// Carries datagrams. A service that starts on it takes its content, and the handle stays the
// game's: to ask for the port, to steer a simulated link, and to destroy.
typedef struct NcTransport NcTransport;

// A secret key, a public key or a seed.
typedef struct NcKey {
    // Its bytes.
    uint8_t bytes[32];
} NcKey;

// What the game's back end vouches for.
typedef struct NcTicket {
    // Its `sizeof`.
    uint32_t struct_size;
    // The player's account.
    uint64_t account;
    // The Unix time from which it admits nobody.
    uint64_t expires_at_unix_s;
    // Anything else that the server should know.
    const uint8_t *user_data;
    // Its length. Sealed, a ticket may take 16 KiB.
    size_t user_data_bytes;
} NcTicket;

// A secret that the game's back end shares with its servers.
typedef struct NcTicketKey {
    // Tells it from others while keys rotate.
    uint32_t id;
    // From `nc_key_generate`.
    struct NcKey secret;
} NcTicketKey;

// Gets one line, on the thread whose call logs it. It must not call `nc_set_log_callback`.
typedef void (*NcLogCallback)(void *user, NcLogLevel level, const char *line);

// One member of a struct. What does not apply stays zero.
typedef struct NcField {
    // Both sides must agree on it. The fields of a Rust tuple struct are "0", "1" and so on.
    const char *name;
    // What it is.
    NcType kind;
    // Its `offsetof` in the struct, enum or option that holds it.
    uint32_t offset;
    // Its `sizeof`, or in an array that of one item. It may be 0 if the type says it.
    uint32_t size;
    // If not 0, it is an array of this many.
    uint32_t array_length;
    // `NC_FIELD_` switches.
    uint32_t flags;
    // If not 0, an integer in a message takes this many bits.
    uint32_t bits;
    // The most bytes or items. By default 4,096 items in a message, and 1,024 bytes in a component.
    uint32_t max_length;
    // A number's lowest value, unless this and `max` are both 0.
    double min;
    // Its highest. An integer outside the range is refused, and a float is clamped.
    double max;
    // If not 0, a float with a range is rounded to a multiple of this.
    double precision;
    // What a struct, an enum, an option or a list is made of.
    const struct NcField *parts;
    // Their number.
    size_t part_count;
} NcField;

// One of the game's components. Zero is the default of each setting.
typedef struct NcComponentType {
    // Its `sizeof`.
    uint32_t struct_size;
    // From 0 to 32,767, and the same in every build.
    uint32_t id;
    // For errors.
    const char *name;
    // The members of the game's struct: at most 64, counting each item of an array.
    const struct NcField *fields;
    // Their number.
    size_t field_count;
    // The `sizeof` of the game's struct.
    uint32_t size;
    // How clients show it.
    NcStrategy strategy;
    // Whether a peer that lacks it may still connect. Such a peer is never sent it.
    uint8_t is_optional;
    // Whether it is an `NC_TYPE_ENUM` itself, whose variants are `fields`.
    uint8_t is_enum;
} NcComponentType;

// One of the game's messages. Zero is the default of each setting.
typedef struct NcMessageType {
    // Its `sizeof`.
    uint32_t struct_size;
    // From 0 to 32,767, and the same in every build. Under 64 it takes one byte.
    uint32_t id;
    // For errors and statistics.
    const char *name;
    // The members of the game's struct, in the order of the wire.
    const struct NcField *fields;
    // Their number.
    size_t field_count;
    // The `sizeof` of the game's struct.
    uint32_t size;
    // How it travels.
    NcDelivery delivery;
    // Who may send it.
    NcDirection direction;
    // From 0 to 15. A loss on one lane never holds up another.
    uint8_t lane;
    // Whether a peer that lacks it may still connect. Such a peer is never sent it.
    uint8_t is_optional;
    // Whether it is an `NC_TYPE_ENUM` itself, whose variants are `fields`.
    uint8_t is_enum;
} NcMessageType;

// A kind of entity. Both sides must agree on its id, name and motion. Zero is each default.
typedef struct NcPrefab {
    // Its `sizeof`.
    uint32_t struct_size;
    // Its number on the wire.
    uint16_t id;
    // Its name.
    const char *name;
    // What its pose consists of.
    NcMotion motion;
    // Who sees it.
    NcRelevance relevance;
    // Its weight when the budget is short, 1 by default: at 2 it ranks with others half as far away.
    float priority;
    // Whether each change of course is sent three times, for what can be shot at.
    uint8_t repeats_motion;
    // Whether its owner may propose its pose.
    uint8_t owner_moves;
    // Whether it stays when its owner disconnects.
    uint8_t outlives_owner;
    // Whether a peer that lacks it may still connect, and not see it.
    uint8_t is_optional;
} NcPrefab;

// How a client shows what it gets. Start from `nc_display_config_default`.
typedef struct NcDisplayConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // How long after it usually arrives a tick is shown. Default: 100.
    uint32_t buffer_ms;
    // How far past the newest tick entities move on when the stream stops. Default: 250.
    uint32_t max_extrapolation_ms;
    // The most entities to hold. A client that is sent more leaves. Default: 262,144.
    uint32_t max_entities;
} NcDisplayConfig;

// A display at one moment.
typedef struct NcDisplayInfo {
    // How much of it was filled.
    uint32_t struct_size;
    // The tick on display.
    uint32_t tick;
    // How much of that tick has passed, from 0 up to 1.
    double tick_fraction;
    // How far the display runs behind the server.
    double delay_ms;
    // Ticks of which every packet arrived before the next tick's.
    uint64_t whole_ticks;
    // Ticks in which the server's budget kept something back.
    uint64_t cut_ticks;
    // Packets that could not be used, and made the client ask for everything afresh.
    uint64_t unusable_packets;
    // Entities' events that were dropped.
    uint64_t dropped_events;
    // How many entities are shown.
    uint32_t entities;
    // The client's room.
    uint32_t room;
    // Whether the stream has begun, so that it has a tick and a room.
    uint8_t has_begun;
    // Whether it has all that there was when it entered the room.
    uint8_t is_complete;
    // Whether it is past the newest tick that has arrived.
    uint8_t is_extrapolating;
} NcDisplayInfo;

// Where an entity is, in metres, and how it is turned. `docs/axes.md` has the conventions.
typedef struct NcPose {
    // In the world, or in the parent's space when the server sets a child's pose.
    float position[3];
    // Its angle about the up axis, if `rotation` is all zeros.
    float yaw_degrees;
    // A quaternion as x, y, z, w. A client gets the form of the entity's motion.
    float rotation[4];
} NcPose;

// An entity and its pose.
typedef struct NcEntityPose {
    // The entity. No id is 0, and its low `NC_ENTITY_INDEX_BITS` are unique among the living.
    uint64_t entity;
    // Its pose.
    struct NcPose pose;
} NcEntityPose;

// All that is known of an entity but its components. For one that is not there, all is zero.
typedef struct NcEntityInfo {
    // The entity.
    uint64_t entity;
    // The client that owns it, or 0.
    uint64_t owner;
    // Its parent, or 0.
    uint64_t parent;
    // Its pose in its parent's space, or without a parent in the world's.
    struct NcPose local_pose;
    // Its room.
    uint32_t room;
    // Its kind.
    uint16_t prefab;
    // On a client: whether that client owns it.
    uint8_t is_own;
    // On a client: whether it is that client's player.
    uint8_t is_local_player;
} NcEntityInfo;

// Something that the display has reached.
typedef struct NcDisplayEvent {
    // What it is about.
    NcDisplayEventKind kind;
    // A room, a prefab, a component or a message.
    uint32_t id;
    // The entity.
    uint64_t entity;
    // The new owner, or 0.
    uint64_t owner;
    // The level's number for a placed entity that has come or gone.
    uint64_t placement;
    // The message's struct.
    const void *value;
    // Its size.
    size_t size;
    // Whether the level already has the object: bind that, and build none.
    uint8_t is_placed;
} NcDisplayEvent;

// A place from which a client sees: its camera, its character, a mirror.
typedef struct NcViewpoint {
    // Where it is.
    float position[3];
    // How far it sees. Infinity is the whole room.
    float radius_m;
    // With a frustum: how far it sees all round, so that turning shows no void.
    float all_round_m;
    // Unless it is all zeros, the product of projection and view, column by column.
    float view_projection[16];
} NcViewpoint;

// How a server replicates. Start from `nc_world_config_default`.
typedef struct NcWorldConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // How far a client's copy of a position may stray before it is corrected. Default: 0.1.
    float tolerance_m;
    // The same for a rotation, from 0.5 to 90. Default: 5.
    float tolerance_degrees;
    // The axis that yaw turns about. Default: y.
    NcAxis up;
    // The side of a cell of the interest grid: best about a quarter of a view's radius. Default: 50.
    float cell_m;
    // The most to send one client in one tick. Default: 16 KiB.
    uint32_t max_bytes_per_tick;
    // How many entities there may be. Default and most: 1,048,576.
    uint32_t max_entities;
    // Goes into every entity's id, so that the ids of different servers never meet.
    uint16_t origin;
    // Whether a client sees its whole room until it is given viewpoints. Default: yes.
    uint8_t sees_all_at_first;
} NcWorldConfig;

// Has the game's threads call `nc_job_run` for each index under `count`, and waits for them.
typedef void (*NcSpread)(void *user, const struct NcJobs *jobs, size_t count);

// How one client's stream is doing.
typedef struct NcStreamStats {
    // How much of it was filled.
    uint32_t struct_size;
    // The client's room.
    uint32_t room;
    // The entities that it should have.
    uint32_t entities;
    // The records that the budget kept back in the latest tick.
    uint32_t deferred_records;
    // Records sent so far.
    uint64_t records;
    // Bytes of the stream so far.
    uint64_t bytes;
    // Calls and proposals that were not the client's to make, were malformed, or found no room.
    uint64_t refused_requests;
    // Whether it has acknowledged all that there was when it entered its room.
    uint8_t is_complete;
} NcStreamStats;

// Something for the server's game to decide or know. What it points to lasts until the next one.
typedef struct NcWorldEvent {
    // What it is about.
    NcWorldEventKind kind;
    // A message or a component.
    uint32_t id;
    // The client.
    uint64_t client;
    // The entity.
    uint64_t entity;
    // The struct of the message or the component.
    const void *value;
    // Its size.
    size_t size;
    // A proposed pose.
    struct NcPose pose;
} NcWorldEvent;

// What holds for every connection of a service. Start from `nc_service_config_default`.
typedef struct NcServiceConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // The game's feature bits. A connection has those that both sides set.
    uint32_t features;
    // The source of all its secrets, so that a test can replay. Default: null, for the system's.
    const struct NcKey *seed;
    // The largest datagram to send, if the transport takes it. Default: 1,200.
    uint32_t max_datagram_bytes;
    // The largest reliable message. Default: 1 MiB.
    uint32_t max_message_bytes;
    // The most reliable data that may await acknowledgement. Default: 4 MiB.
    uint32_t reliable_queue_bytes;
    // The most unreliable data that may await one flush. Default: 1 MiB.
    uint32_t unreliable_queue_bytes;
    // How long joining may take. Default: 10 s.
    uint32_t connect_timeout_ms;
    // How long the peer may be silent. Default: 10 s.
    uint32_t timeout_ms;
    // The same, while either side says that it is loading. Default: 120 s.
    uint32_t loading_timeout_ms;
    // Whether a client sends in the clear, and a server allows that. Default: no.
    uint8_t is_unencrypted;
    // The sending rate before anything is known of the link. Default: 1 Mbit/s.
    uint64_t initial_bits_per_second;
    // The sending rate that congestion control never exceeds. Default: 100 Mbit/s.
    uint64_t max_bits_per_second;
} NcServiceConfig;

// Which tickets a server takes.
typedef struct NcTicketPolicy {
    // Its `sizeof`.
    uint32_t struct_size;
    // The keys that a ticket may be sealed with.
    const struct NcTicketKey *keys;
    // Their number.
    size_t key_count;
    // The Unix time at which the game's `now_ns` was 0. Leave it 0 if that is `nc_now_ns`.
    uint64_t unix_ms_at_origin;
} NcTicketPolicy;

// How a server runs. Start from `nc_server_config_default`.
typedef struct NcServerConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // From 1 to 1,000. Default: 20.
    uint32_t tick_rate_hz;
    // The tick to start at.
    uint32_t first_tick;
    // How many clients may be connected or await the game's decision. Default: 64.
    uint32_t max_clients;
    // How many more connections may be joining or leaving. Default: 256.
    uint32_t max_pending;
    // How many key exchanges one `nc_receive` may do. Default: 16.
    uint32_t handshakes_per_receive;
    // What each client may send. With both rates 0 there is no limit. Default: 512 KiB.
    uint32_t client_bytes_per_second;
    // The same in messages. Default: 10,000.
    uint32_t client_messages_per_second;
    // The secret whose public half clients can pin. Default: null, for a new one at each start.
    const struct NcKey *key;
    // If not null, a client needs a ticket.
    const struct NcTicketPolicy *tickets;
    // What happens when a ticket's account is already playing.
    NcSecondLogin second_login;
    // Whether each client waits for `nc_accept` or `nc_refuse`. Default: no.
    uint8_t admits_manually;
} NcServerConfig;

// How a client connects. Start from `nc_client_config_default`.
typedef struct NcClientConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // If not null, only the server with this public key is told anything.
    const struct NcKey *pinned_key;
    // A sealed ticket from the game's back end.
    const uint8_t *ticket;
    // Its length, up to 16 KiB.
    size_t ticket_bytes;
    // What the server's game reads before it admits the client, such as a name.
    const uint8_t *join_data;
    // Its length, up to 16 KiB.
    size_t join_data_bytes;
} NcClientConfig;

// Something that happened. What it points to lasts until the next `nc_poll`.
typedef struct NcEvent {
    // What it is about.
    NcEventKind kind;
    // Why a connection ended.
    NcReason reason;
    // A client, or `NC_SERVER`.
    uint64_t peer;
    // A message's id.
    uint32_t message;
    // The tick in which the server sent the message, or received it.
    uint32_t tick;
    // How the message came.
    NcDelivery delivery;
    // On which lane.
    uint8_t lane;
    // The message's struct.
    const void *value;
    // Its size.
    size_t size;
    // The reason or the failure as a sentence, or empty. It may quote the peer, so escape it.
    const char *text;
    // Only the words that the peer's game gave with the reason, or empty.
    const char *words;
} NcEvent;

// A service at one moment. What it does not have is zero.
typedef struct NcServiceInfo {
    // How much of it was filled.
    uint32_t struct_size;
    // What it is doing.
    NcState state;
    // What it was started as.
    NcMode mode;
    // Why its client is no longer connected, or never got in.
    NcReason reason;
    // The id of its own client.
    uint64_t client;
    // When a server's next tick is due, so that it knows how long it may sleep.
    uint64_t next_tick_at_ns;
    // The server's tick rate. A client learns it, and the tick, when it gets in.
    uint32_t tick_rate_hz;
    // The server's current tick: its own, or a client's estimate.
    uint32_t tick;
    // How much of that tick has passed, from 0 up to 1.
    double tick_fraction;
    // The newest tick from which its client has received a message.
    uint32_t last_received_tick;
    // A server's key, for clients to pin.
    struct NcKey public_key;
} NcServiceInfo;

// What a server knows of a client. What it points to lasts until the service's next call.
typedef struct NcClientInfo {
    // How much of it was filled.
    uint32_t struct_size;
    // Whether it is the host's own client.
    uint8_t is_local;
    // Whether it has a ticket.
    uint8_t has_ticket;
    // Its address as text, ending in a zero.
    char address[64];
    // The name of its transport, ending in a zero.
    char transport[16];
    // Its number, on a transport that knows clients by numbers.
    uint64_t handle;
    // Its ticket's account.
    uint64_t account;
    // When its ticket expires.
    uint64_t expires_at_unix_s;
    // Its ticket's user data.
    const uint8_t *user_data;
    // Their length.
    size_t user_data_bytes;
    // Its join data, which nobody vouches for.
    const uint8_t *join_data;
    // Their length.
    size_t join_data_bytes;
} NcClientInfo;

// A number of datagrams or messages, and their size in all.
typedef struct NcTraffic {
    // How many there were.
    uint64_t count;
    // Their bytes, with this library's headers.
    uint64_t bytes;
} NcTraffic;

// How one connection is doing. Counts run from its start.
typedef struct NcConnectionStats {
    // How much of it was filled.
    uint32_t struct_size;
    // The game's feature bits that both sides set.
    uint32_t features;
    // The smoothed round trip.
    double round_trip_ms;
    // The smoothed difference between one round trip and the next.
    double jitter_ms;
    // The share of recent outgoing datagrams that were lost, from 0 to 1.
    double loss;
    // The rate that congestion control allows now.
    uint64_t allowed_bits_per_second;
    // How many more bytes of messages the next flush can send without dropping any.
    uint64_t send_budget_bytes;
    // The largest datagram that the two sides agreed on.
    uint64_t max_datagram_bytes;
    // The room that unacknowledged reliable messages take in their queue.
    uint64_t reliable_queued_bytes;
    // The size of that queue.
    uint64_t reliable_limit_bytes;
    // Datagrams sent.
    struct NcTraffic sent;
    // Datagrams received.
    struct NcTraffic received;
    // Outgoing datagrams that were lost.
    uint64_t lost_datagrams;
    // Bytes of reliable messages that were sent again.
    uint64_t resent_bytes;
    // Unreliable messages that were never sent, for lack of budget or room.
    uint64_t dropped_messages;
    // Incoming messages that were unknown, malformed or not the peer's to send.
    uint64_t invalid_messages;
    // Incoming datagrams that the rate limit ignored.
    uint64_t rate_limited_datagrams;
    // Whether the core encrypts it. If not, its transport may.
    uint8_t is_encrypted;
    // Whether the peer says that it is loading.
    uint8_t is_loading;
} NcConnectionStats;

// What one connection has carried of one type of message.
typedef struct NcMessageTraffic {
    // The type's id.
    uint32_t message;
    // Its name, ending in a zero.
    char name[44];
    // What was queued for sending.
    struct NcTraffic sent;
    // What arrived.
    struct NcTraffic received;
} NcMessageTraffic;

// Whom a message is for, and how it gets there.
typedef struct NcRoute {
    // Its `sizeof`.
    uint32_t struct_size;
    // A client, `NC_SERVER` or `NC_ALL_CLIENTS`.
    uint64_t to;
    // If not 0, the client that `NC_ALL_CLIENTS` leaves out.
    uint64_t except;
    // Whether the next two take the place of the message's own.
    uint8_t has_channel;
    // From 0 to 15.
    uint8_t lane;
    // How it travels.
    NcDelivery delivery;
} NcRoute;

// A transport of the game's own, such as a platform's relay.
//
// It may lose, repeat and reorder datagrams, but not join or cut them. No call may block or unwind.
// Calls come from within the service's own, on that thread. A client's only peer is `NC_SERVER`,
// and a server's are any numbers that the transport chooses.
typedef struct NcTransportCallbacks {
    // Its `sizeof`.
    uint32_t struct_size;
    // The largest datagram that arrives whole, from 380 to 65,535.
    uint32_t max_datagram_bytes;
    // Whether it is a server's.
    uint8_t is_server;
    // Whether it resends what is lost by itself.
    uint8_t is_reliable;
    // Whether it encrypts and authenticates by itself, so that the core need not.
    uint8_t is_encrypted;
    // Passed to each callback.
    void *user;
    // Returns an `NC_ARRIVAL_`, or less than 0 if the whole transport is dead.
    int32_t (*receive)(void *user,
                       uint64_t now_ns,
                       uint8_t *buffer,
                       size_t capacity,
                       size_t *count,
                       uint64_t *from);
    // Sends or queues one datagram, or drops it.
    void (*send)(void *user, uint64_t now_ns, uint64_t to, const uint8_t *bytes, size_t count);
    // Sends what is queued, and returns less than 0 if the transport is dead. It may be null.
    int32_t (*flush)(void *user, uint64_t now_ns);
    // Lets go of what is held for a peer. It may be null.
    void (*close)(void *user, uint64_t peer);
    // How many more bytes would not just wait in a queue. It may be null if nothing ever waits.
    size_t (*send_capacity_bytes)(void *user, uint64_t peer);
    // The last call, once the transport has been made. It may be null.
    void (*destroy)(void *user);
} NcTransportCallbacks;

// The faults of one direction of a link. All zeros is a perfect one, and a chance runs from 0 to 1.
typedef struct NcLinkConditions {
    // Its `sizeof`.
    uint32_t struct_size;
    // How long each datagram takes, one way.
    uint32_t delay_ms;
    // How much that varies, either way.
    uint32_t jitter_ms;
    // How long a reordered datagram is held back.
    uint32_t reordering_delay_ms;
    // The chance that a datagram is lost.
    double loss;
    // The chance that it arrives twice.
    double duplication;
    // The chance that it is held back.
    double reordering;
    // The chance that a run of losses begins after it.
    double burst_chance;
    // The mean length of such a run.
    double burst_datagrams;
    // If not 0, the rate of a bottleneck.
    uint64_t bits_per_second;
    // The size of the queue before it.
    uint32_t queue_bytes;
    // If not 0, longer datagrams are lost.
    uint32_t max_datagram_bytes;
    // When a blackout begins.
    uint64_t blackout_start_ns;
    // How long it lasts.
    uint32_t blackout_ms;
    // If not 0, how often it begins again.
    uint32_t blackout_period_ms;
} NcLinkConditions;

// What has happened in one direction of a simulated link, in datagrams.
typedef struct NcLinkCounters {
    // Those that entered it.
    uint64_t offered;
    // Those lost to chance, a burst, a blackout or the size limit.
    uint64_t lost;
    // Those that a full queue dropped.
    uint64_t dropped;
    // The copies that it made.
    uint64_t duplicated;
    // Those that left it.
    uint64_t delivered;
    // The bytes of those that entered.
    uint64_t offered_bytes;
    // The bytes of those that left.
    uint64_t delivered_bytes;
} NcLinkCounters;

// Settings for UDP, TCP and WebSocket. Zero is each one's default.
typedef struct NcSocketConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // The largest datagram. Default: 1,200.
    uint32_t max_datagram_bytes;
    // How many connections a TCP or WebSocket server holds. Default: 4,096.
    uint32_t max_connections;
    // The same for each IP address. Default: no limit.
    uint32_t max_connections_per_ip;
    // Whether a server bound to `[::]` also takes IPv4 clients.
    uint8_t is_dual_stack;
    // Whether a WebSocket server is reached only through a proxy that ends TLS.
    uint8_t has_tls_proxy;
    // If not null, a WebSocket server speaks TLS with this chain, and a client trusts only these.
    const char *certificates_pem;
    // The server's key for that chain.
    const char *key_pem;
    // If not null, where clients reach a WebRTC server that is behind NAT.
    const char *public_address;
} NcSocketConfig;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's `NC_ABI_VERSION`, to compare with the header's.
uint32_t nc_abi_version(void);

// Adds one of the city's payloads, by its `NC_MESSAGE_`.
NcStatus nc_protocol_add_payload(struct NcProtocol *protocol, uint32_t message);

// Makes a secret from the system's random source, for a server or for tickets.
NcStatus nc_key_generate(struct NcKey *secret);

// The half of a server's key that clients pin.
NcStatus nc_key_public(const struct NcKey *secret, struct NcKey *out);

// Makes the bytes that a client carries, and can neither read nor change.
NcStatus nc_ticket_seal(const struct NcTicket *ticket,
                        const struct NcTicketKey *key,
                        uint8_t *out,
                        size_t capacity,
                        size_t *count);

// Sends the whole process's lines of `level` and above to `callback`, or with null nowhere.
//
// Once it returns, the earlier callback is no longer running and is never called again.
NcStatus nc_set_log_callback(NcLogCallback callback, void *user, NcLogLevel level);

// Packs `count` quaternions, of four floats each: x, y, z, w. Any input gives a valid rotation.
NcStatus nc_pack_rotations(const float *quaternions, size_t count, uint32_t *out);

// Unpacks `count` rotations, into four floats each.
NcStatus nc_unpack_rotations(const uint32_t *packed, size_t count, float *out);

// Packs `count` vectors of three floats as half floats. What is too large is clamped; NaN is 0.
NcStatus nc_pack_half3s(const float *vectors, size_t count, uint16_t *out);

// Unpacks `count` vectors of three half floats. One that is not finite becomes zero.
NcStatus nc_unpack_half3s(const uint16_t *packed, size_t count, float *out);

// Packs `count` angles in degrees as 256ths of a turn.
NcStatus nc_pack_yaws(const float *degrees, size_t count, uint8_t *out);

// Unpacks `count` angles into degrees, from 0 up to 360.
NcStatus nc_unpack_yaws(const uint8_t *packed, size_t count, float *out);

// Makes a protocol with nothing in it, at version 0.
NcStatus nc_protocol_create(struct NcProtocol **out);

// Frees a protocol, or with null nothing. Services keep their own copy.
NcStatus nc_protocol_destroy(struct NcProtocol *protocol);

// Sets a number that both sides must share, for changes that the types do not show.
NcStatus nc_protocol_set_version(struct NcProtocol *protocol, uint32_t version);

// Adds one of the game's components. It talks to a Rust type with the same fields and attributes.
NcStatus nc_protocol_add_component(struct NcProtocol *protocol,
                                   const struct NcComponentType *component);

// Adds one of the game's messages. It talks to a Rust type with the same fields and attributes.
NcStatus nc_protocol_add_message(struct NcProtocol *protocol, const struct NcMessageType *message);

// The hash of a message's format, which two peers compare: `Encode::LAYOUT` in Rust.
NcStatus nc_message_layout(struct NcProtocol *protocol, uint32_t message, uint64_t *out);

// Writes the wire form of the struct at `value`, and its length to `count`. Sending needs no such step.
NcStatus nc_message_encode(struct NcProtocol *protocol,
                           uint32_t message,
                           const void *value,
                           size_t size,
                           uint8_t *out,
                           size_t capacity,
                           size_t *count);

// Validates a message's wire form, and points `out` to its struct until the next such call.
NcStatus nc_message_decode(struct NcProtocol *protocol,
                           uint32_t message,
                           const uint8_t *bytes,
                           size_t count,
                           const void **out);

// Adds a kind of entity.
NcStatus nc_protocol_add_prefab(struct NcProtocol *protocol, const struct NcPrefab *prefab);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_display_config_default(struct NcDisplayConfig *out, size_t size);

// Gives a stopped service the client's side of replication. `config` may be null.
NcStatus nc_display_enable(struct NcService *service, const struct NcDisplayConfig *config);

// Moves the display on to now. Call it once a frame, after polling.
NcStatus nc_display_update(struct NcService *service);

// Despawns every entity, as after a connection has ended. The next update reports them.
NcStatus nc_display_clear(struct NcService *service);

// Fills a struct of `size` bytes with how the display is doing.
NcStatus nc_display_info(struct NcService *service, struct NcDisplayInfo *out, size_t size);

// Lists every pose, in world space. A child whose parent has not come has none.
NcStatus nc_display_poses(struct NcService *service,
                          struct NcEntityPose *out,
                          size_t capacity,
                          size_t *count);

// Gives the pose of each of these entities, in world space. For one that has none, all is zero.
NcStatus nc_display_poses_of(struct NcService *service,
                             const uint64_t *entities,
                             size_t count,
                             struct NcEntityPose *out);

// Lists the entities that are shown, in no particular order.
NcStatus nc_display_entities(struct NcService *service,
                             uint64_t *out,
                             size_t capacity,
                             size_t *count);

// Describes each entity.
NcStatus nc_display_describe(struct NcService *service,
                             const uint64_t *entities,
                             size_t count,
                             struct NcEntityInfo *out);

// Finds the entity that is bound to each placement, or 0.
NcStatus nc_display_placed(struct NcService *service,
                           const uint64_t *placements,
                           size_t count,
                           uint64_t *out);

// As `nc_world_get`, at the time on display.
NcStatus nc_display_get(struct NcService *service,
                        uint32_t component,
                        const uint64_t *entities,
                        size_t count,
                        void *out,
                        size_t size,
                        uint8_t *found);

// Lists what the latest update passed, in order. What they point to lasts until the next such call.
//
// The events stay until the next update, so a call that lacks room can be repeated.
NcStatus nc_display_events(struct NcService *service,
                           struct NcDisplayEvent *out,
                           size_t capacity,
                           size_t *count);

// Sends a message to the server about an entity, reliably.
NcStatus nc_display_call(struct NcService *service,
                         uint64_t target,
                         uint32_t message,
                         const void *value,
                         size_t size);

// Proposes values of an owner-authoritative component. That is reliable, so do it only on a change.
NcStatus nc_display_propose(struct NcService *service,
                            uint32_t component,
                            const uint64_t *entities,
                            size_t count,
                            const void *values,
                            size_t size);

// Proposes the poses of entities that their owner moves. They may be lost, so do it every tick.
NcStatus nc_display_propose_poses(struct NcService *service,
                                  const struct NcEntityPose *poses,
                                  size_t count);

// Asks for everything afresh. Entities stay meanwhile.
NcStatus nc_display_request_resend(struct NcService *service);

// Gives each pose both forms of its rotation, in place, for a world with this up axis.
NcStatus nc_poses_complete(struct NcEntityPose *poses, size_t count, NcAxis up);

// Sets where a client sees from. With none, it sees only what needs no viewpoint.
NcStatus nc_world_set_viewpoints(struct NcService *service,
                                 uint64_t client,
                                 const struct NcViewpoint *viewpoints,
                                 size_t count);

// Moves a client to a room. From the next tick, nothing of its old room reaches it.
NcStatus nc_world_set_client_room(struct NcService *service, uint64_t client, uint32_t room);

// Shows entities to one client or hides them, until they are despawned.
NcStatus nc_world_set_visibility(struct NcService *service,
                                 const uint64_t *entities,
                                 size_t count,
                                 uint64_t client,
                                 NcVisibility visibility);

// Gives entities another relevance than their prefab's.
NcStatus nc_world_set_relevance(struct NcService *service,
                                const uint64_t *entities,
                                size_t count,
                                NcRelevance relevance);

// Gives a flag for each entity: whether the client was meant to have it in the last tick.
NcStatus nc_world_sees(struct NcService *service,
                       uint64_t client,
                       const uint64_t *entities,
                       size_t count,
                       uint8_t *out);

// Sends a client everything afresh. That happens at most once a second.
NcStatus nc_world_resend(struct NcService *service, uint64_t client);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_world_config_default(struct NcWorldConfig *out, size_t size);

// Gives a stopped service the server's side of replication. `config` may be null.
NcStatus nc_world_enable(struct NcService *service, const struct NcWorldConfig *config);

// Makes all changes since the last call those of the current tick, and queues each client's packets.
//
// Call it once a tick, after the game's own messages, because it may use all the budget that is left.
NcStatus nc_world_send(struct NcService *service);

// As `nc_world_send`, with the clients split into at most `max_jobs`. One that is left runs afterwards.
NcStatus nc_world_send_in_jobs(struct NcService *service,
                               size_t max_jobs,
                               NcSpread spread,
                               void *user);

// Does one job, on the calling thread. One that is done already is left alone.
NcStatus nc_job_run(const struct NcJobs *jobs, size_t index);

// Fills a struct of `size` bytes with how a client's stream is doing.
NcStatus nc_world_stats(struct NcService *service,
                        uint64_t client,
                        struct NcStreamStats *out,
                        size_t size);

// Adds or replaces a component of each entity, from `count` structs of `size` bytes.
//
// Only the fields whose quantised values have changed are sent.
NcStatus nc_world_set(struct NcService *service,
                      uint32_t component,
                      const uint64_t *entities,
                      size_t count,
                      const void *values,
                      size_t size);

// Reads a component of each entity, as it was quantised, into `count` structs of `size` bytes.
//
// `found` gets a flag for each. If it is null, an entity without the component is an error. What
// the structs point to lasts until the next call that reads components.
NcStatus nc_world_get(struct NcService *service,
                      uint32_t component,
                      const uint64_t *entities,
                      size_t count,
                      void *out,
                      size_t size,
                      uint8_t *found);

// Removes a component from each entity that has it.
NcStatus nc_world_remove(struct NcService *service,
                         uint32_t component,
                         const uint64_t *entities,
                         size_t count);

// Makes `count` entities at the origin of room 0. Where one cannot be made, `out` gets 0.
NcStatus nc_world_spawn(struct NcService *service, uint16_t prefab, uint64_t *out, size_t count);

// Makes an entity for each of a level's own objects, which clients bind and do not build.
NcStatus nc_world_bind(struct NcService *service,
                       uint16_t prefab,
                       uint32_t room,
                       const uint64_t *placements,
                       size_t count,
                       uint64_t *out);

// Finds the entity that is bound to each placement, or 0.
NcStatus nc_world_placed(struct NcService *service,
                         uint32_t room,
                         const uint64_t *placements,
                         size_t count,
                         uint64_t *out);

// Ends entities, and all their descendants.
NcStatus nc_world_despawn(struct NcService *service, const uint64_t *entities, size_t count);

// Lists the entities, in no particular order.
NcStatus nc_world_entities(struct NcService *service,
                           uint64_t *out,
                           size_t capacity,
                           size_t *count);

// Describes each entity.
NcStatus nc_world_describe(struct NcService *service,
                           const uint64_t *entities,
                           size_t count,
                           struct NcEntityInfo *out);

// Says where entities are now. Until it is told otherwise, each stands still there.
NcStatus nc_world_set_poses(struct NcService *service,
                            const struct NcEntityPose *poses,
                            size_t count);

// As `nc_world_set_poses`, but clients show them nowhere between the old place and the new.
NcStatus nc_world_teleport(struct NcService *service,
                           const struct NcEntityPose *poses,
                           size_t count);

// Moves entities and their descendants to another room.
NcStatus nc_world_set_room(struct NcService *service,
                           const uint64_t *entities,
                           size_t count,
                           uint32_t room);

// Gives entities to a connected client, or with 0 to nobody.
NcStatus nc_world_set_owner(struct NcService *service,
                            const uint64_t *entities,
                            size_t count,
                            uint64_t client);

// Gives an entity to a client as its player.
NcStatus nc_world_set_player(struct NcService *service, uint64_t player, uint64_t client);

// Attaches entities to another, or with 0 frees them. Set their poses in the same tick.
NcStatus nc_world_set_parent(struct NcService *service,
                             const uint64_t *entities,
                             size_t count,
                             uint64_t parent);

// Gives the next event. After `nc_poll`, call it until that is `NC_WORLD_EVENT_KIND_NONE`.
NcStatus nc_world_poll(struct NcService *service, struct NcWorldEvent *out);

// Tells the owner that the proposal in the latest event was not taken.
NcStatus nc_world_refuse(struct NcService *service);

// Sends a message, reliably, to the clients that know an entity. They show it at this tick.
NcStatus nc_world_emit(struct NcService *service,
                       uint64_t source,
                       uint32_t message,
                       const void *value,
                       size_t size);

// A monotonic clock that counts from its first call. Any other will do, a virtual one too.
uint64_t nc_now_ns(void);

// Makes a stopped service, with a copy of `protocol`. A null `config` stands for the defaults.
NcStatus nc_service_create(struct NcProtocol *protocol,
                           const struct NcServiceConfig *config,
                           struct NcService **out);

// Aborts and frees a service, or with null nothing.
NcStatus nc_service_destroy(struct NcService *service);

// Reads what has arrived, and notices who has timed out. What it finds waits for `nc_poll`.
NcStatus nc_receive(struct NcService *service, uint64_t now_ns);

// Sends what is queued, with acknowledgements and keep-alives. Call it every frame.
NcStatus nc_flush(struct NcService *service, uint64_t now_ns);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_service_config_default(struct NcServiceConfig *out, size_t size);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_server_config_default(struct NcServerConfig *out, size_t size);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_client_config_default(struct NcClientConfig *out, size_t size);

// Gives the next event. Call it until that is `NC_EVENT_KIND_NONE`.
//
// A message that is malformed is dropped, and counted in the statistics.
NcStatus nc_poll(struct NcService *service, struct NcEvent *out);

// Starts accepting clients. A null `config` stands for the defaults.
//
// Like the next three, it uses the transport up, even if the core then refuses to start.
NcStatus nc_start_server(struct NcService *service,
                         struct NcTransport *transport,
                         const struct NcServerConfig *config);

// Starts connecting. The outcome is an event. A null `config` stands for the defaults.
NcStatus nc_start_client(struct NcService *service,
                         struct NcTransport *transport,
                         const struct NcClientConfig *config);

// Starts a server, and a client of its own that joins within a few frames. Configs may be null.
NcStatus nc_start_host(struct NcService *service,
                       struct NcTransport *transport,
                       const struct NcServerConfig *server,
                       const struct NcClientConfig *client);

// Lets a running server accept clients on one more transport.
NcStatus nc_add_transport(struct NcService *service, struct NcTransport *transport);

// Says goodbye with this text. Keep the frames going until the state is `NC_STATE_STOPPED`.
NcStatus nc_stop(struct NcService *service, const char *text);

// Stops now. What is queued is dropped, and the goodbye may be lost.
NcStatus nc_abort(struct NcService *service);

// Tells every peer that this side may fall silent. Flush once before blocking.
NcStatus nc_set_loading(struct NcService *service, uint8_t is_loading);

// Begins a server's next tick if it is due. Call it until `has_begun` is 0.
NcStatus nc_next_tick(struct NcService *service, uint8_t *has_begun, uint32_t *tick);

// Begins a server's next tick now, for an engine that has its own fixed step at the tick rate.
NcStatus nc_advance_tick(struct NcService *service, uint32_t *out);

// Lets in a client that asked to join.
NcStatus nc_accept(struct NcService *service, uint64_t client);

// Turns away a client that asked to join, with this text.
NcStatus nc_refuse(struct NcService *service, uint64_t client, const char *text);

// Disconnects a client. It still gets the reliable messages sent so far, then this text.
NcStatus nc_kick(struct NcService *service, uint64_t client, const char *text);

// Changes which tickets the running server takes. With null it needs none. Clients stay.
NcStatus nc_set_tickets(struct NcService *service, const struct NcTicketPolicy *policy);

// Fills a struct of `size` bytes with what the service is doing.
NcStatus nc_service_info(struct NcService *service, struct NcServiceInfo *out, size_t size);

// Lists a server's connected clients, oldest first.
NcStatus nc_clients(struct NcService *service, uint64_t *out, size_t capacity, size_t *count);

// Fills a struct of `size` bytes, from a client's first event until its last has been polled.
NcStatus nc_client_info(struct NcService *service,
                        uint64_t client,
                        struct NcClientInfo *out,
                        size_t size);

// Fills a struct of `size` bytes for the connection to a client or `NC_SERVER`.
NcStatus nc_connection_stats(struct NcService *service,
                             uint64_t peer,
                             struct NcConnectionStats *out,
                             size_t size);

// Lists what the connection to a client or `NC_SERVER` has carried of each type of message.
NcStatus nc_message_traffic(struct NcService *service,
                            uint64_t peer,
                            struct NcMessageTraffic *out,
                            size_t capacity,
                            size_t *count);

// Queues the struct at `value`, of `size` bytes, for a client, `NC_SERVER` or `NC_ALL_CLIENTS`.
NcStatus nc_send(struct NcService *service,
                 uint64_t to,
                 uint32_t message,
                 const void *value,
                 size_t size);

// As `nc_send`, leaving a client out or on another channel.
NcStatus nc_send_routed(struct NcService *service,
                        const struct NcRoute *route,
                        uint32_t message,
                        const void *value,
                        size_t size);

// The largest message that reaches a client, `NC_SERVER` or `NC_ALL_CLIENTS` with this delivery.
NcStatus nc_max_message_bytes(struct NcService *service,
                              uint64_t to,
                              NcDelivery delivery,
                              size_t *out);

// Whether a client or `NC_SERVER` has the message too, which only an optional one may not.
NcStatus nc_shares_message(struct NcService *service,
                           uint64_t peer,
                           uint32_t message,
                           uint8_t *out);

// Why this thread's latest failed call failed. It is never null, and lasts until the next failure.
const char *nc_last_error(void);

// Frees a handle, or with null nothing. A service that was started on it is not disturbed.
NcStatus nc_transport_destroy(struct NcTransport *transport);

// The port that clients connect to, or 0 if it does not listen on one.
NcStatus nc_transport_port(struct NcTransport *transport, uint16_t *out);

// Makes a network in memory.
NcStatus nc_memory_network_create(struct NcMemoryNetwork **out);

// Frees a handle, or with null nothing. The network's transports go on working.
NcStatus nc_memory_network_destroy(struct NcMemoryNetwork *network);

// Makes the server's transport. It takes over from any earlier one.
NcStatus nc_memory_network_server(struct NcMemoryNetwork *network, struct NcTransport **out);

// Makes a client's transport.
NcStatus nc_memory_network_client(struct NcMemoryNetwork *network, struct NcTransport **out);

// Makes a transport from the game's callbacks.
NcStatus nc_transport_from_callbacks(const struct NcTransportCallbacks *callbacks,
                                     struct NcTransport **out);

// Puts a bad link, both ways, before a transport that is not yet used. A seed replays exactly.
NcStatus nc_transport_simulate(struct NcTransport *transport,
                               const struct NcLinkConditions *link,
                               uint64_t seed);

// Changes a simulated link, at any time.
NcStatus nc_transport_set_conditions(struct NcTransport *transport,
                                     const struct NcLinkConditions *outgoing,
                                     const struct NcLinkConditions *incoming);

// What a simulated link has done, as of the latest flush.
NcStatus nc_transport_counters(struct NcTransport *transport,
                               struct NcLinkCounters *outgoing,
                               struct NcLinkCounters *incoming);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_socket_config_default(struct NcSocketConfig *out, size_t size);

// Makes a server's transport on an address such as "0.0.0.0:7777". `config` may be null.
//
// Port 0 lets the system pick. A host name is resolved here, which may block.
NcStatus nc_transport_listen(NcSocket socket,
                             const char *address,
                             const struct NcSocketConfig *config,
                             struct NcTransport **out);

// Makes a client's transport to an address such as "localhost:7777". `config` may be null.
//
// It does not wait for the server. A host name is resolved here, which may block.
NcStatus nc_transport_connect(NcSocket socket,
                              const char *address,
                              const struct NcSocketConfig *config,
                              struct NcTransport **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NETCORE_H */
