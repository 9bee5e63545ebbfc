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

// To the server: an `NcSeatRequest`.
#define NC_MESSAGE_VEHICLE_SEAT_REQUEST 32798

// A vehicle is near enough to be heard.
#define NC_VEHICLE_SOUND 1

// It is under full physics, not kinematic.
#define NC_VEHICLE_PHYSICS 2

// Its horn is sounding.
#define NC_VEHICLE_HORN 4

// It is braking.
#define NC_VEHICLE_BRAKING 8

// The driver's seat.
#define NC_SEAT_DRIVER 0

// In a request, the first free seat other than the driver's.
#define NC_SEAT_ANY_PASSENGER 255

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

// What a rule returns in place of an `NC_REFUSAL_`, to let the player go ahead.
#define NC_ALLOWED -1

// The prefab of the city's vehicles. The city takes the ids from 60 to 63.
#define NC_PREFAB_VEHICLE 60

// That of its pedestrians.
#define NC_PREFAB_PEDESTRIAN 61

// That of its traffic lights.
#define NC_PREFAB_TRAFFIC_LIGHT 62

// That of a player, unless the rules choose another.
#define NC_PREFAB_PLAYER 63

// The predicted component `NcCharacter`.
#define NC_COMPONENT_CHARACTER 32770

// The input `NcWalkInput`.
#define NC_COMPONENT_WALK_INPUT 32771

// The predicted component `NcPlatform`.
#define NC_COMPONENT_PLATFORM 32774

// The predicted component `NcFooting`.
#define NC_COMPONENT_FOOTING 32775

// The predicted component `NcTilt`.
#define NC_COMPONENT_TILT 32772

// The predicted component `NcOrbitCamera`.
#define NC_COMPONENT_ORBIT_CAMERA 32773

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

// In a predicted component: only the clients that predict the entity get the field.
#define NC_FIELD_PREDICTORS_ONLY 32

// In an input: the flag is a press of a button, which is applied exactly once.
#define NC_FIELD_PRESS 64

// This many low bits of an id are unique among a single server's living entities, so they can index arrays. In a mesh they are not.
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

// What an event of the city's client is about. Coming into sight counts as appearing.
enum NcCityClientEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The client has all that there was in sight when it joined, or asked afresh.
    NC_CITY_CLIENT_EVENT_KIND_COMPLETE,
    // The vehicle `id`, of the model `number`, has appeared.
    NC_CITY_CLIENT_EVENT_KIND_VEHICLE_SPAWNED,
    // The vehicle `id` is gone.
    NC_CITY_CLIENT_EVENT_KIND_VEHICLE_DESPAWNED,
    // Its horn has begun to sound.
    NC_CITY_CLIENT_EVENT_KIND_HORN_STARTED,
    // Its horn has fallen silent.
    NC_CITY_CLIENT_EVENT_KIND_HORN_STOPPED,
    // The pedestrian `id`, with the skin `number`, has appeared.
    NC_CITY_CLIENT_EVENT_KIND_PEDESTRIAN_SPAWNED,
    // The pedestrian `id` is gone.
    NC_CITY_CLIENT_EVENT_KIND_PEDESTRIAN_DESPAWNED,
    // It has a new `state`.
    NC_CITY_CLIENT_EVENT_KIND_PEDESTRIAN_CHANGED,
    // It has a new `custom_anim`.
    NC_CITY_CLIENT_EVENT_KIND_CUSTOM_ANIM_CHANGED,
    // It is knocked down, as `ragdoll` says. Each impulse comes once.
    NC_CITY_CLIENT_EVENT_KIND_RAGDOLL,
    // It is on its feet again.
    NC_CITY_CLIENT_EVENT_KIND_STOOD_UP,
    // The light `id` is new, or has changed, and shows `number`.
    NC_CITY_CLIENT_EVENT_KIND_LIGHT,
    // The light `id` is gone.
    NC_CITY_CLIENT_EVENT_KIND_LIGHT_REMOVED,
    // The player `id` has appeared.
    NC_CITY_CLIENT_EVENT_KIND_PLAYER_SPAWNED,
    // That player is this client's own.
    NC_CITY_CLIENT_EVENT_KIND_LOCAL_PLAYER_SPAWNED,
    // The player `id` is gone.
    NC_CITY_CLIENT_EVENT_KIND_PLAYER_DESPAWNED,
    // The player `id` has taken the seat `number` in `vehicle`.
    NC_CITY_CLIENT_EVENT_KIND_ENTERED,
    // The player `id` has left the seat `number` in `vehicle`.
    NC_CITY_CLIENT_EVENT_KIND_EXITED,
    // This client's player may not get into `vehicle`, for the refusal `number`.
    NC_CITY_CLIENT_EVENT_KIND_ENTER_REFUSED,
    // It may not get out of `vehicle`, for the refusal `number`.
    NC_CITY_CLIENT_EVENT_KIND_EXIT_REFUSED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcCityClientEventKind NcCityClientEventKind;
#else
typedef uint32_t NcCityClientEventKind;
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

// What an event of the city's server is about.
enum NcCityServerEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // `client`, who is ready, has `player`, whose entity is `entity`.
    NC_CITY_SERVER_EVENT_KIND_PLAYER_SPAWNED,
    // The `player` of `client` is gone. It has left its seat before.
    NC_CITY_SERVER_EVENT_KIND_PLAYER_DESPAWNED,
    // `player` has taken `seat` in `vehicle`.
    NC_CITY_SERVER_EVENT_KIND_ENTERED,
    // `player` has left `seat` in `vehicle`.
    NC_CITY_SERVER_EVENT_KIND_EXITED,
    // A player has taken the wheel of `vehicle`. Stop moving it, and treat it as an obstacle.
    NC_CITY_SERVER_EVENT_KIND_TAKEN_FROM_TRAFFIC,
    // Its driver has gone, and `vehicle` stands until it is returned.
    NC_CITY_SERVER_EVENT_KIND_PARKED,
    // `player`, who is the authority, has begun to claim more than the speed limit.
    NC_CITY_SERVER_EVENT_KIND_SPEEDING,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcCityServerEventKind NcCityServerEventKind;
#else
typedef uint32_t NcCityServerEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A solid, in its own space.
enum NcShape
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A ball of `radius_m` about the origin.
    NC_SHAPE_SPHERE,
    // All within `radius_m` of the line from `from` to `to`.
    NC_SHAPE_CAPSULE,
    // A box of `half_extents_m` about the origin.
    NC_SHAPE_CUBOID,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcShape NcShape;
#else
typedef uint32_t NcShape;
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

// What an event of a mesh is about.
enum NcMeshEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Another node's entity is in this node's world now, as a read-only copy.
    NC_MESH_EVENT_KIND_APPEARED,
    // A copy is gone.
    NC_MESH_EVENT_KIND_VANISHED,
    // The entity is in `parent` now, or if that is 0, in `region`.
    NC_MESH_EVENT_KIND_CONTAINER_CHANGED,
    // Worker: it is the entity's authority from this tick on, and has its private data.
    NC_MESH_EVENT_KIND_GAINED,
    // Worker: the same, for an entity that comes from a dead worker's checkpoint.
    NC_MESH_EVENT_KIND_RECOVERED,
    // Worker: the entity has gone to `node`, and is a ghost here.
    NC_MESH_EVENT_KIND_HANDED_OVER,
    // Worker: spawn what `region` starts with. It comes once in a world's life.
    NC_MESH_EVENT_KIND_POPULATE,
    // Worker: `region` is leased to it.
    NC_MESH_EVENT_KIND_REGION_GAINED,
    // Worker: `region` is no longer leased to it.
    NC_MESH_EVENT_KIND_REGION_LOST,
    // Worker: its lease ran out, so its world is empty now, and it joins again as a new node.
    NC_MESH_EVENT_KIND_EXPELLED,
    // Worker: the client is connected to one of the gateways.
    NC_MESH_EVENT_KIND_CLIENT_JOINED,
    // Worker: spawn the client's player. Only one worker is asked.
    NC_MESH_EVENT_KIND_GREET,
    // Worker: the client has left.
    NC_MESH_EVENT_KIND_CLIENT_LEFT,
    // Worker: a dead worker's checkpoint cannot be read. The log says why.
    NC_MESH_EVENT_KIND_RECOVERY_FAILED,
    // Gateway: a crash took the entity, or it was despawned out of reach. It is one that `client` owned if that is not 0.
    NC_MESH_EVENT_KIND_LOST,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcMeshEventKind NcMeshEventKind;
#else
typedef uint32_t NcMeshEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where a node stands with the directory.
enum NcNodeState
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It has no lease yet.
    NC_NODE_STATE_JOINING,
    // It holds a lease.
    NC_NODE_STATE_ACTIVE,
    // Its lease may have run out. A worker does not tick until it knows; a gateway carries on.
    NC_NODE_STATE_SUSPENDED,
    // It has drained, and may be destroyed.
    NC_NODE_STATE_LEFT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcNodeState NcNodeState;
#else
typedef uint32_t NcNodeState;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an event of prediction is about.
enum NcPredictionEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The client's input now goes to the entity, or with 0 to none.
    NC_PREDICTION_EVENT_KIND_CONTROL_CHANGED,
    // A replicated entity is predicted from now on. The display may not have spawned it yet.
    NC_PREDICTION_EVENT_KIND_STARTED,
    // It is interpolated again, if it is still there.
    NC_PREDICTION_EVENT_KIND_STOPPED,
    // A step has spawned an entity of the prefab `id`, under a local id. The display never reports it.
    NC_PREDICTION_EVENT_KIND_SPAWNED,
    // The server has made that spawn too, as `server_entity`.
    NC_PREDICTION_EVENT_KIND_CONFIRMED,
    // That spawn has ended, or the server never made it.
    NC_PREDICTION_EVENT_KIND_DESPAWNED,
    // The server's state differed from the prediction, which was made again from it.
    NC_PREDICTION_EVENT_KIND_CORRECTED,
    // A forced rollback gave another result: the step depends on something else.
    NC_PREDICTION_EVENT_KIND_DIVERGED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NcPredictionEventKind NcPredictionEventKind;
#else
typedef uint32_t NcPredictionEventKind;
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
    // Interpolated, but a client that predicts the entity gets its exact value for each tick.
    NC_STRATEGY_PREDICTED,
    // Interpolated, and the owner may propose values.
    NC_STRATEGY_OWNER_AUTHORITATIVE,
    // Part of what a client sends each tick for the entity that it controls.
    NC_STRATEGY_INPUT,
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
    // Server: `peer` asks to join. Answer with `nc_accept` or `nc_reject`.
    NC_EVENT_KIND_JOIN_REQUESTED,
    // Server: `peer`, who asked to join, is gone without connecting.
    NC_EVENT_KIND_JOIN_ABANDONED,
    // Server: `peer` has connected.
    NC_EVENT_KIND_CLIENT_CONNECTED,
    // Server: `peer` is gone, for `reason`.
    NC_EVENT_KIND_CLIENT_DISCONNECTED,
    // Server: a transport has failed as `description` says, and its clients are gone or suspended.
    NC_EVENT_KIND_TRANSPORT_FAILED,
    // Client: it is in, and `peer` is its own id.
    NC_EVENT_KIND_CONNECTED,
    // Client: it never got in, for `reason`.
    NC_EVENT_KIND_CONNECT_FAILED,
    // Client: its connection has ended, for `reason`.
    NC_EVENT_KIND_DISCONNECTED,
    // Server: `peer` is away, and keeps its place for the grace period.
    NC_EVENT_KIND_CLIENT_SUSPENDED,
    // Server: `peer` is back.
    NC_EVENT_KIND_CLIENT_RESUMED,
    // Server: `peer` has another address or transport.
    NC_EVENT_KIND_CLIENT_MOVED,
    // Client: it has lost the server, and is trying to get back.
    NC_EVENT_KIND_SUSPENDED,
    // Client: it is back, with its id and all that it had.
    NC_EVENT_KIND_RESUMED,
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
    // The server's game rejected the client.
    NC_REASON_REJECTED,
    // The server has sent the client on, to where `nc_redirection` says.
    NC_REASON_REDIRECTED,
    // The server is closed to newcomers.
    NC_REASON_NOT_ADMITTING,
    // The session that the client would resume is over.
    NC_REASON_UNKNOWN_SESSION,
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

// Finds out, a few times a second, what a player could interact with.
typedef struct NcCaster NcCaster;

// The entities that can be hit, with their recent past. Keep one for each room.
typedef struct NcHitWorld NcHitWorld;

// One client's input for one tick, with every field in its range. It lasts for the validator's call.
typedef struct NcInputReview NcInputReview;

// The work of one `nc_world_send_in_jobs`.
typedef struct NcJobs NcJobs;

// Joins one server and any number of clients without a socket.
typedef struct NcMemoryNetwork NcMemoryNetwork;

// A mesh's secret, settings, containers and directory, from which services become its nodes.
//
// Until `nc_mesh_use_etcd`, the directory is in memory, and serves only the nodes made from this handle.
typedef struct NcMesh NcMesh;

// What both sides must agree on. Build it in one function that both call, in any order.
typedef struct NcProtocol NcProtocol;

// A server, a client or a host.
//
// Each frame, call `nc_receive`, then `nc_poll` until nothing is left, send, and call `nc_flush`.
typedef struct NcService NcService;

// Asks one server for its status, without joining.
typedef struct NcStatusQuery NcStatusQuery;

// Carries datagrams. A service that starts on it takes its content, and the handle stays the
// game's: to ask for the port, to steer a simulated link, and to destroy.
typedef struct NcTransport NcTransport;

// Where an entity is, in metres, and how it is turned. `docs/axes.md` has the conventions.
typedef struct NcPose {
    // In the world, or in the parent's space when the server sets a child's pose.
    float position[3];
    // Its angle about the up axis, if `rotation` is all zeros.
    float yaw_degrees;
    // A quaternion as x, y, z, w. A client gets the form of the entity's motion.
    float rotation[4];
} NcPose;

// The game's cast from an origin along a unit direction, of three floats each. It returns its own
// number for what it finds, or 0.
typedef uint64_t (*NcCast)(void *user, const float *origin, const float *direction, float reach_m);

// What a caster had found before an update, and has after it. 0 is nothing.
typedef struct NcTargets {
    // The old target.
    uint64_t from;
    // The present one.
    uint64_t to;
} NcTargets;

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

// How a client predicts. Start from `nc_prediction_config_default`.
typedef struct NcPredictionConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // How many ticks of input are kept for replay, up to 1,024. Default: 64.
    uint32_t buffer_ticks;
    // In how many packets each tick's input travels, from 1 to 32. Default: 6.
    uint32_t redundancy;
    // How far prediction runs past the server's newest state. Default: 32.
    uint32_t max_replay_ticks;
    // The time in which about two thirds of a correction fades from the display. Default: 80.
    uint32_t smoothing_ms;
    // A correction larger than this is shown at once. Default: 3.
    float snap_m;
    // For debugging: each frame runs this many ticks again, and reports a different result.
    uint32_t forced_rollback_ticks;
} NcPredictionConfig;

// How a city's client works. Start from `nc_city_client_config_default`.
typedef struct NcCityClientConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // How often the server is told of the camera. Default: 200.
    uint32_t camera_interval_ms;
    // For the display beneath it, or null.
    const struct NcDisplayConfig *display;
    // For the prediction beneath it, or null.
    const struct NcPredictionConfig *prediction;
    // A vehicle under the engine's own physics is pulled beyond this error. Default: 0.5.
    float soft_m;
    // The same for its yaw. Default: 10.
    float soft_degrees;
    // It is teleported beyond this. Default: 5.
    float teleport_m;
    // The same for its yaw. Default: 90.
    float teleport_degrees;
    // The pull's rate, as a multiple of the error. Default: 4.
    float pull_per_s;
} NcCityClientConfig;

// How a character walks. Both sides must use the same. Start from `nc_gait_default`.
typedef struct NcGait {
    // Its `sizeof`.
    uint32_t struct_size;
    // At full input. Default: 5.
    float speed_m_s;
    // On the ground. Default: 50.
    float acceleration_m_s2;
    // In the air. Default: 10.
    float air_acceleration_m_s2;
    // How fast it turns to where it walks. Default: 720.
    float turn_degrees_s;
    // Upwards, as it leaves the ground. Default: 5.
    float jump_speed_m_s;
    // Downwards. Default: 15.
    float gravity_m_s2;
    // The height of a level floor, for a game without a collision query.
    float floor_height_m;
    // Whether the body looks where the camera does, as in first person.
    uint8_t faces_camera;
} NcGait;

// The game's collision query for a character: its index, or in a city its entity. It moves `position` by as much of
// `motion` as walls and ground allow, and returns whether ground stopped it. Both are three floats.
typedef uint8_t (*NcCollisionQuery)(void *user,
                                    uint64_t character,
                                    float *position,
                                    const float *motion);

// The state of a vehicle that a player drives.
typedef struct NcChassis {
    // Which vehicle. A step cannot change it.
    uint32_t vehicle;
    // The game's number for its model. A step cannot change it.
    uint16_t model;
    // In metres.
    float position[3];
    // In metres a second.
    float velocity[3];
    // Its heading.
    float yaw_degrees;
    // Clockwise.
    float yaw_rate_degrees_s;
} NcChassis;

// The controls of the vehicle that the sender drives.
typedef struct NcVehicleInput {
    // To the right if positive.
    int8_t steering;
    // Forwards if positive.
    int8_t throttle;
    // Whether it is pulled.
    uint8_t handbrake;
} NcVehicleInput;

// One tick of the predicted world. The game runs one function on it, on both sides, and that uses
// the `nc_step_` calls. What it sets is quantised at once, and it must depend on nothing else.
typedef struct NcStep {
    // How much of it was filled.
    uint32_t struct_size;
    // For the library alone.
    void *service;
    // For the library alone.
    void *lent;
    // The tick that it makes.
    uint32_t tick;
    // How long a tick lasts.
    float seconds;
    // Whether there is a step at all.
    uint8_t is_due;
    // Whether a client has made this tick before. If so, start no sound and no effect.
    uint8_t is_replay;
    // Whether it is the server's. Unless a city runs it, that may also use the `nc_world_` calls.
    uint8_t is_server;
} NcStep;

// A player, as the server has it or as a client shows it.
typedef struct NcPlayer {
    // Its entity, for the game's own components.
    uint64_t entity;
    // Whose it is.
    uint64_t client;
    // Where it stands, or where its vehicle is.
    struct NcPose pose;
    // Which player.
    uint32_t id;
    // The vehicle that it sits in.
    uint32_t vehicle;
    // Its seat there.
    uint8_t seat;
    // Whether it sits in a vehicle. If so, it is neither drawn nor collided with.
    uint8_t is_seated;
} NcPlayer;

// How players move, and what only the server decides. Whatever is null is as in a flat, empty world.
//
// The server and each client must give the same answers up to `step`; a client is asked no more.
// The callbacks run within a call on the service, so they cannot make one.
typedef struct NcCityRules {
    // Its `sizeof`.
    uint32_t struct_size;
    // Passed to each callback.
    void *user;
    // How characters walk.
    const struct NcGait *gait;
    // Changes that for one character.
    void (*adjust_gait)(void *user, uint64_t character, struct NcGait *gait);
    // Moves a character's feet.
    NcCollisionQuery slide;
    // Drives a player's vehicle for one step. Throttle and steering run from -127 to 127.
    void (*drive)(void *user,
                  struct NcChassis *chassis,
                  const struct NcVehicleInput *input,
                  float seconds);
    // Steps whatever else the game predicts, before the players move. The step lasts for this call.
    void (*step)(void *user, const struct NcStep *step);
    // Returns the prefab for a ready client's player, or less than 0 for none. It may change `place`.
    int32_t (*spawn_player)(void *user, uint64_t client, struct NcPose *place);
    // How many seats a model has, with the driver's.
    uint8_t (*seat_count)(void *user, uint16_t model);
    // The last check on a request to get in. It returns `NC_ALLOWED` or a refusal.
    int32_t (*may_enter)(void *user, const struct NcPlayer *player, uint32_t vehicle, uint8_t seat);
    // Returns 0 if the server moves the vehicle, or a speed limit if this driver's own physics does.
    float (*driver_speed_limit_m_s)(void *user, const struct NcPlayer *player, uint32_t vehicle);
    // May change the three floats where a player would get out. It returns `NC_ALLOWED` or a refusal.
    int32_t (*exit_position)(void *user, const struct NcPlayer *player, float *position);
} NcCityRules;

// Where the sender's camera is and what it sees.
typedef struct NcCullPoint {
    // In metres.
    float position[3];
    // From the world to the camera, column by column.
    float view[16];
    // From the camera to clip space, column by column.
    float projection[16];
} NcCullPoint;

// A player's controls on foot.
typedef struct NcWalkInput {
    // To the camera's right, from -1 to 1.
    float right;
    // Away from the camera, from -1 to 1.
    float forward;
    // Which way the camera looks.
    float camera_yaw_degrees;
    // How far above the level it looks.
    float camera_pitch_degrees;
    // The jump button has just gone down.
    uint8_t jump;
} NcWalkInput;

// A driver's controls.
typedef struct NcControls {
    // From -1, to brake or reverse, to 1.
    float throttle;
    // From -1 for left to 1 for right.
    float steering;
    // From 0 to 1.
    float handbrake;
    // Whether the horn is held.
    uint8_t horn;
} NcControls;

// What a pedestrian is doing. The game defines the values.
typedef struct NcPedestrianState {
    // Which pedestrian.
    uint32_t id;
    // Such as idle, crossing or talking.
    uint8_t action;
    // Switches that add to the action.
    uint8_t action_flags;
    // Such as walking or running.
    uint8_t movement;
    // The animation that plays.
    uint8_t animation;
} NcPedestrianState;

// Who is in charge of a pedestrian's animation.
typedef struct NcPedestrianCustomAnim {
    // Which pedestrian.
    uint32_t id;
    // Whether a custom animation plays.
    uint8_t custom_animation;
    // Whether the game's own animator state is in force.
    uint8_t custom_animator_state;
} NcPedestrianCustomAnim;

// A pedestrian has been knocked down.
typedef struct NcPedestrianRagdoll {
    // Which pedestrian.
    uint32_t id;
    // In metres.
    float position[3];
    // From `nc_pack_rotations`.
    uint32_t rotation;
    // Which way it is pushed.
    float force_direction[3];
    // How hard.
    float force_multiplier;
    // The game's number for what hit it.
    uint8_t damage_type;
} NcPedestrianRagdoll;

// Something that a city's display has reached. What its kind does not name is zero.
typedef struct NcCityClientEvent {
    // What it is about.
    NcCityClientEventKind kind;
    // A vehicle, a pedestrian, a light or a player.
    uint32_t id;
    // The vehicle that a seat is in.
    uint32_t vehicle;
    // A model, a skin, a light's state, a seat or a refusal.
    uint32_t number;
    // What a pedestrian is doing.
    struct NcPedestrianState state;
    // Who is in charge of its animation.
    struct NcPedestrianCustomAnim custom_anim;
    // How it was hit.
    struct NcPedestrianRagdoll ragdoll;
} NcCityClientEvent;

// One vehicle at one tick.
typedef struct NcVehicleSnapshot {
    // Which vehicle.
    uint32_t id;
    // In metres.
    float position[3];
    // In metres a second, from `nc_pack_half3s`.
    uint16_t velocity[3];
    // From `nc_pack_yaws`.
    uint8_t yaw;
    // Forwards if positive.
    int8_t throttle;
    // To the right if positive.
    int8_t steering;
    // `NC_VEHICLE_` switches.
    uint8_t flags;
} NcVehicleSnapshot;

// A pedestrian has appeared.
typedef struct NcPedestrianSpawn {
    // Which pedestrian.
    uint32_t id;
    // The game's number for its looks.
    uint16_t skin;
    // 1 is their own pace.
    float animation_speed;
    // In metres.
    float position[3];
    // From `nc_pack_rotations`.
    uint32_t rotation;
} NcPedestrianSpawn;

// One pedestrian's pose at one tick.
typedef struct NcPedestrianTransform {
    // Which pedestrian.
    uint32_t id;
    // In metres.
    float position[3];
    // From `nc_pack_rotations`.
    uint32_t rotation;
} NcPedestrianTransform;

// What one traffic light shows.
typedef struct NcTrafficLightSnapshot {
    // Which light.
    uint32_t id;
    // The game's number for what it shows.
    uint8_t state;
} NcTrafficLightSnapshot;

// A vehicle that traffic must steer round, because a player drives it or has left it standing.
typedef struct NcObstacle {
    // Which vehicle.
    uint32_t vehicle;
    // Who drives it.
    uint32_t driver;
    // Where it is, as of the latest step.
    struct NcPose pose;
    // In metres a second.
    float velocity[3];
    // `NC_VEHICLE_` switches.
    uint8_t flags;
    // Whether anyone drives it.
    uint8_t has_driver;
} NcObstacle;

// What a client may see. Start from `nc_sight_default`.
typedef struct NcSight {
    // Its `sizeof`.
    uint32_t struct_size;
    // How far it sees from its camera or its player. Infinity is the whole city. Default: 300.
    float radius_m;
    // How far it sees outside its camera's frustum. Default: 60.
    float all_round_m;
    // A camera further than this from the player is ignored. Infinity frees it. Default: 50.
    float max_camera_distance_m;
    // Stands in for the player while there is none, as for a spectator.
    float anchor[3];
    // Whether that is set.
    uint8_t has_anchor;
} NcSight;

// How a server replicates. Start from `nc_replication_config_default`.
typedef struct NcReplicationConfig {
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
} NcReplicationConfig;

// How a server takes input. Start from `nc_input_config_default`.
typedef struct NcInputConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // How far from the current tick an input may be stamped, from 2 to 1,024. Default: 64.
    uint32_t buffer_ticks;
    // How long the newest input stands in for missing ones. Default: 250.
    uint32_t repeat_ms;
    // How many packets of input a client may send for each tick. Default: 4.
    uint32_t max_packets_per_tick;
} NcInputConfig;

// How a city's server works. Start from `nc_city_server_config_default`.
typedef struct NcCityServerConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // What a client sees, until it is given its own, or null.
    const struct NcSight *sight;
    // For the replication beneath it, or null. Its `up` must stay y.
    const struct NcReplicationConfig *replication;
    // For the input beneath it, or null.
    const struct NcInputConfig *input;
    // Where players appear, taken in turn. Default: none, for the origin.
    const struct NcPose *spawn_points;
    // Their number.
    size_t spawn_point_count;
    // How far from a vehicle a player may be, to get in. Default: 6.
    float reach_m;
    // How fast a vehicle may be going when a player gets out. Default: 5.
    float max_exit_speed_m_s;
    // A vehicle that moves faster than this is taken to have teleported. Default: 100.
    float top_vehicle_speed_m_s;
    // The same for a pedestrian. Default: 20.
    float top_pedestrian_speed_m_s;
} NcCityServerConfig;

// A client's latest camera.
typedef struct NcClientCamera {
    // The client.
    uint64_t client;
    // Its camera.
    struct NcCullPoint camera;
} NcClientCamera;

// Something that the server's engine should know of. What its kind does not name is zero.
typedef struct NcCityServerEvent {
    // What it is about.
    NcCityServerEventKind kind;
    // A player.
    uint32_t player;
    // A client.
    uint64_t client;
    // An entity.
    uint64_t entity;
    // A vehicle.
    uint32_t vehicle;
    // A seat.
    uint8_t seat;
} NcCityServerEvent;

// A vehicle, as it is to be drawn and heard now.
typedef struct NcShownVehicle {
    // Its entity, for the game's own components.
    uint64_t entity;
    // Predicted if this client drives it, and interpolated if not.
    struct NcPose pose;
    // In metres a second.
    float velocity[3];
    // Which vehicle.
    uint32_t id;
    // The player who drives it.
    uint32_t driver;
    // The game's number for its model.
    uint16_t model;
    // Forwards if positive.
    int8_t throttle;
    // To the right if positive.
    int8_t steering;
    // Whether its driver pulls the handbrake.
    uint8_t handbrake;
    // `NC_VEHICLE_` switches.
    uint8_t flags;
    // Whether a player drives it.
    uint8_t has_driver;
} NcShownVehicle;

// A pedestrian, as it is to be drawn now.
typedef struct NcShownPedestrian {
    // Its entity, for the game's own components.
    uint64_t entity;
    // Interpolated.
    struct NcPose pose;
    // Which pedestrian.
    uint32_t id;
    // 1 is their own pace.
    float animation_speed;
    // What it is doing.
    struct NcPedestrianState state;
    // Who is in charge of its animation.
    struct NcPedestrianCustomAnim custom_anim;
    // How it was turned when it was knocked down, packed.
    uint32_t fall_rotation;
    // The game's number for its looks.
    uint16_t skin;
    // The game's number for what knocked it down.
    uint8_t damage_type;
    // Whether it is down.
    uint8_t is_fallen;
} NcShownPedestrian;

// A city's client at one moment.
typedef struct NcCityClientInfo {
    // How much of it was filled.
    uint32_t struct_size;
    // Whether it has all that there was in sight when it joined.
    uint8_t is_complete;
    // Whether it has a player.
    uint8_t has_player;
    // Whether it is the authority of the vehicle that it drives.
    uint8_t has_vehicle_authority;
    // Its own player.
    struct NcPlayer player;
} NcCityClientInfo;

// What to do about a vehicle under the engine's own physics. All zeros is nothing.
typedef struct NcCorrection {
    // Move it at this rate, on top of its own motion.
    float velocity[3];
    // And turn it clockwise at this one.
    float yaw_rate_degrees_s;
    // Where a teleport puts it.
    struct NcPose pose;
    // Whether it is too far off for a pull.
    uint8_t is_teleport;
} NcCorrection;

// One kind of engine and gearbox. Start from `nc_engine_model_default`.
typedef struct NcEngineModel {
    // Its `sizeof`.
    uint32_t struct_size;
    // How many gears it has, up to 12. Default: 5.
    uint32_t gear_count;
    // Turns of the engine for one of the wheels, from first gear up. Default: from 13 to 3.2.
    float gear_ratios[12];
    // Default: 0.32.
    float wheel_radius_m;
    // Default: 800.
    float idle_rpm;
    // Default: 6,500.
    float max_rpm;
    // Where it shifts up without throttle. Default: 2,800.
    float shift_rpm;
    // The pitch at `idle_rpm`. Default: 0.7.
    float idle_pitch;
    // The pitch at `max_rpm`. Default: 2.2.
    float max_pitch;
    // The volume at idle. Default: 0.3.
    float idle_volume;
} NcEngineModel;

// How to play a vehicle's two loops now. A volume of 0 means that the loop may stop.
typedef struct NcSound {
    // Which vehicle.
    uint32_t vehicle;
    // From 0.
    uint32_t gear;
    // As a multiple of the recording's.
    float engine_pitch;
    // From 0 to 1.
    float engine_volume;
    // From 0 to 1.
    float horn_volume;
} NcSound;

// A hit world's limits. Start from `nc_hit_config_default`.
typedef struct NcHitConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // How many ticks' poses are kept, from 2 to 4,096. Default: 64.
    uint32_t history_ticks;
    // How far a pose reaches into ticks that have none. Default: 4.
    uint32_t reach_ticks;
    // How far back an attack may look: less than `history_ticks`. Default: 36.
    uint32_t max_rewind_ticks;
    // How many entities there may be. Default: 65,536.
    uint32_t max_entities;
    // While this many damage events wait, no attack that does damage is run. Default: 16,384.
    uint32_t max_damage_events;
    // The axis that yaw turns about. It must be the world's. Default: y.
    NcAxis up;
} NcHitConfig;

// What a hit world has done since it was made.
typedef struct NcHitStats {
    // How much of it was filled.
    uint32_t struct_size;
    // How many entities it has now.
    uint32_t entities;
    // Shots that were run.
    uint64_t shots;
    // Those that hit an entity.
    uint64_t hits;
    // Splashes that were run.
    uint64_t splashes;
    // Attacks whose view time was further back than the cap.
    uint64_t clamped_to_cap;
    // Attacks whose view time was after the newest recorded tick.
    uint64_t clamped_to_present;
    // Hitboxes that cost exact geometry.
    uint64_t exact_tests;
} NcHitStats;

// The path of a shot: a ray, or with a radius a sphere cast.
typedef struct NcRay {
    // Where it starts.
    float origin[3];
    // Of any length but zero. In a ray that the environment is given, its length is 1.
    float direction[3];
    // How far it goes.
    float range_m;
    // The radius of the sphere that is swept along it.
    float radius_m;
} NcRay;

// A moment on the server's timeline. All zeros stands for none.
typedef struct NcTickTime {
    // How much of the tick has passed, from 0 up to 1.
    double fraction;
    // The tick that has begun.
    uint32_t tick;
    // Whether it is a moment at all.
    uint8_t is_set;
} NcTickTime;

// Whose a shot or a splash is, when it looks, what it can hit, and how hard. Zero is each default.
typedef struct NcAttack {
    // The time that the attacker had on display. Without one, the newest recorded tick.
    struct NcTickTime view_time;
    // Who is named in the damage events, and cannot be hit.
    uint64_t attacker;
    // Another entity that cannot be hit, such as the attacker's vehicle.
    uint64_t ignored;
    // The game's own number, which comes back with the damage.
    uint64_t tag;
    // Before a multiplier or a falloff. With 0 it is only a query.
    float damage;
    // A bit for each layer that it hits. 0 stands for all.
    uint32_t layers;
    // Whether the attacker can be hit after all, as by their own grenade.
    uint8_t hits_attacker;
} NcAttack;

// A shot.
typedef struct NcShot {
    // Its path.
    struct NcRay ray;
    // Its terms.
    struct NcAttack attack;
} NcShot;

// The game's cast against its level. It returns how far the ray gets, or less than 0 if nothing is
// in the way. Null stands for an open field.
typedef float (*NcEnvironment)(void *user, const struct NcRay *ray);

// Where a shot ended, and on what.
typedef struct NcImpact {
    // The entity that stopped it, or 0.
    uint64_t entity;
    // How far it went.
    float distance_m;
    // The point on the ray at that distance.
    float end[3];
    // The point of contact with the entity.
    float point[3];
    // Out of its surface, of length 1.
    float normal[3];
    // The hitbox's multiplier.
    float multiplier;
    // The hitbox's part number.
    uint16_t part;
    // Whether the environment stopped it.
    uint8_t is_blocked;
} NcImpact;

// A blast, whose damage falls off in a straight line from its inner radius to its edge.
typedef struct NcSplash {
    // Where it goes off.
    float center[3];
    // How far it reaches.
    float radius_m;
    // Within this distance the damage is whole.
    float inner_radius_m;
    // The share of the damage that is left at the edge, from 0 to 1.
    float edge_share;
    // Its terms.
    struct NcAttack attack;
} NcSplash;

// Harm done to an entity, for the game to apply.
typedef struct NcDamage {
    // Who was hit.
    uint64_t entity;
    // The attack's attacker, or 0.
    uint64_t attacker;
    // The attack's tag.
    uint64_t tag;
    // After a shot's multiplier or a splash's falloff.
    float amount;
    // The point of contact, in the world as it was at the view time.
    float point[3];
    // The way that the blow travelled, of length 1.
    float direction[3];
    // How far it travelled.
    float distance_m;
    // The hitbox's part number.
    uint16_t part;
    // Whether a splash did it, not a shot.
    uint8_t is_splash;
} NcDamage;

// One of the shapes in which an entity can be hit.
typedef struct NcHitbox {
    // Its form.
    NcShape shape;
    // A sphere's or a capsule's radius.
    float radius_m;
    // The centre of one end of a capsule.
    float from[3];
    // The centre of the other.
    float to[3];
    // Half of each side of a box.
    float half_extents_m[3];
    // Where the shape is, in the entity's space.
    struct NcPose offset;
    // What a shot's damage is multiplied by. With 0 it stops shots and takes no harm.
    float multiplier;
    // A bit for each layer that it is on. 0 stands for the lowest.
    uint32_t layers;
    // The game's number for it, which a hit reports.
    uint16_t part;
} NcHitbox;

// An entity and its pose.
typedef struct NcEntityPose {
    // The entity. No id is 0.
    uint64_t entity;
    // Its pose.
    struct NcPose pose;
} NcEntityPose;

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

// Something that happened on a worker or a gateway.
typedef struct NcMeshEvent {
    // What it is about.
    NcMeshEventKind kind;
    // A region.
    uint32_t region;
    // An entity.
    uint64_t entity;
    // Its container, if that is an entity.
    uint64_t parent;
    // A client.
    uint64_t client;
    // A worker.
    uint32_t node;
} NcMeshEvent;

// A node's state, and what it has done so far.
typedef struct NcNodeInfo {
    // How much of it was filled.
    uint32_t struct_size;
    // Where it stands.
    NcNodeState state;
    // Its number while it is a member, or 0.
    uint32_t node;
    // Whether a gateway hears every worker, and no entity waits to be recovered or taken over.
    uint8_t is_whole;
    // Entities that it has handed to other workers.
    uint64_t handovers_sent;
    // Entities that it has been handed.
    uint64_t handovers_received;
    // Entities that it has brought back from checkpoints.
    uint64_t recovered;
    // Checkpoints that the directory has taken.
    uint64_t checkpoints;
    // Records, calls and inputs that were dropped for a stale epoch.
    uint64_t stale_messages;
    // Calls and inputs that ran out of hops, of room, or of a connection.
    uint64_t dropped_messages;
    // Ticks that began without a worker's frame, after waiting for it.
    uint64_t late_ticks;
    // Connections to other nodes that have ended.
    uint64_t lost_links;
    // Requests that the directory failed or left unanswered.
    uint64_t directory_failures;
} NcNodeInfo;

// Who and where an entity is. For one that is not there, all is zero.
typedef struct NcIdentity {
    // Its id, which is the same on every node and client.
    uint64_t entity;
    // The client that owns it, or 0.
    uint64_t owner;
    // Rises with every change of its authority.
    uint64_t epoch;
    // Its container, if that is an entity.
    uint64_t parent;
    // Its container, if not.
    uint32_t region;
    // The worker that simulates it.
    uint32_t authority;
    // In metres a second, in the space of its pose.
    float velocity[3];
    // Its kind.
    uint16_t prefab;
    // Whether whoever plays it is a bot.
    uint8_t is_bot;
    // Whether no client's input drives it.
    uint8_t is_server_driven;
} NcIdentity;

// A mesh's settings, which must be the same in every process. Start from `nc_mesh_config_default`.
typedef struct NcMeshConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // The rate of the clock that all nodes share. Default: 20.
    uint32_t tick_rate_hz;
    // How far past a border an entity goes before it changes regions. Default: 2.
    float handover_margin_m;
    // How near to a region an entity must be for its worker to have a ghost. Default: 30.
    float ghost_margin_m;
    // How long a node that is cut off from the directory counts as alive. Default: 3,000.
    uint32_t lease_ms;
    // How often a worker saves its entities. Default: 1,000.
    uint32_t checkpoint_interval_ms;
    // How long a tick waits for a worker's previous one. Default: 100.
    uint32_t patience_ms;
    // How many workers must be there before a new world's regions are dealt out. Default: 1.
    uint32_t min_workers;
    // How often regions may move from busy workers to idle ones, or 0 for never. Default: 10,000.
    uint32_t balance_interval_ms;
    // How long a client counts as connected once its gateway is out of reach. Default: 10,000.
    uint32_t client_grace_period_ms;
    // The Unix time when the game's clock read 0. Default: that of `nc_now_ns`.
    uint64_t unix_time_at_origin_ns;
    // How each node replicates, or null.
    const struct NcReplicationConfig *replication;
    // How each node takes input, or null.
    const struct NcInputConfig *input;
    // How often a call or an input may be forwarded after its entity. Default: 4.
    uint8_t max_hops;
} NcMeshConfig;

// A fixed container, which is leased to one worker at a time.
typedef struct NcRegion {
    // Its number.
    uint32_t id;
    // The room that it is in.
    uint32_t room;
    // Its lowest corner, which may be infinite.
    float min[3];
    // Its highest.
    float max[3];
    // The region that it is carved out of, which is added first.
    uint32_t outer_region;
    // Whether it has one.
    uint8_t is_nested;
} NcRegion;

// Where a character is and how it moves. Others get its place from its pose.
typedef struct NcCharacter {
    // Its feet, in metres.
    float position[3];
    // In metres a second.
    float velocity[3];
    // Which way its body faces.
    float yaw_degrees;
    // How far above the level it looks, in first person.
    float view_pitch_degrees;
    // Whether it stands on something.
    uint8_t is_grounded;
} NcCharacter;

// How a client's prediction is doing. Counts run from its start.
typedef struct NcPredictionInfo {
    // How much of it was filled.
    uint32_t struct_size;
    // The newest tick that has been simulated.
    uint32_t tick;
    // The entity that this client's input goes to, or 0.
    uint64_t controlled;
    // The time that input is stamped with.
    struct NcTickTime time;
    // How far that runs ahead of the server's clock.
    double lead_ms;
    // Ticks that were simulated for the first time.
    uint64_t ticks;
    // Ticks that were simulated again.
    uint64_t replayed_ticks;
    // States from the server that showed a prediction to be wrong.
    uint64_t corrections;
    // Those, and the others that had to be adopted.
    uint64_t rollbacks;
    // Forced rollbacks that gave another result.
    uint64_t divergences;
    // Frames in which `max_replay_ticks` held the prediction back.
    uint64_t capped_frames;
    // States that could not be read.
    uint64_t unusable_packets;
} NcPredictionInfo;

// Something that a frame's steps brought about.
typedef struct NcPredictionEvent {
    // What it is about.
    NcPredictionEventKind kind;
    // A prefab, or the component that differs; -1 if there is neither.
    int32_t id;
    // The entity.
    uint64_t entity;
    // What the server and other clients call a confirmed spawn.
    uint64_t server_entity;
    // The tick at whose end two states differ.
    uint32_t tick;
    // The full name of the field that differs, ending in a zero.
    char field[68];
} NcPredictionEvent;

// As `NcCollisionQuery`, for a character's entity. If a platform stopped it, it writes that to `platform`.
typedef uint8_t (*NcPlatformQuery)(void *user,
                                   uint64_t character,
                                   float *position,
                                   const float *motion,
                                   uint64_t *platform);

// Returns 0 to drop the tick's presses and let its controls go. It runs within `nc_input_step`.
typedef uint8_t (*NcValidator)(void *user,
                               struct NcInputReview *review,
                               uint64_t client,
                               uint64_t entity);

// How one client's input is doing. All is zero until it has controlled or predicted something.
typedef struct NcInputStats {
    // How much of it was filled.
    uint32_t struct_size;
    // Entities that it should predict but does not, because their state fits no datagram.
    uint32_t unpredicted_entities;
    // The entity that its input goes to, or 0.
    uint64_t controlled;
    // How long before its tick the latest packet came.
    double lead_ticks;
    // Ticks that had their own input in time.
    uint64_t timely_ticks;
    // Ticks for which an earlier input stood in.
    uint64_t missed_ticks;
    // Ticks whose input the validator turned down.
    uint64_t rejected_ticks;
    // Packets that were stamped too far ahead or behind.
    uint64_t untimely_packets;
    // Packets for an entity that the client does not control.
    uint64_t foreign_packets;
    // Packets over the rate limit.
    uint64_t rate_limited_packets;
    // Packets that could not be read.
    uint64_t malformed_packets;
} NcInputStats;

// The lean of a character's body, beyond its yaw. Its prefab needs `NC_MOTION_FULL`.
typedef struct NcTilt {
    // A quaternion in the world's space, applied after the yaw.
    float rotation[4];
} NcTilt;

// Where an eye or a camera is, and which way it looks.
typedef struct NcEye {
    // That of a camera that looks along its own +z.
    struct NcPose pose;
    // That way, of length 1.
    float direction[3];
} NcEye;

// How such a camera moves. Both sides must use the same. Start from `nc_orbit_default`.
typedef struct NcOrbit {
    // Its `sizeof`.
    uint32_t struct_size;
    // How far above the feet the point is that it looks at. Default: 1.5.
    float pivot_height_m;
    // From the pivot, when nothing is in the way. Default: 4.
    float distance_m;
    // How far it stays in front of what is in the way. Default: 0.2.
    float clearance_m;
    // How fast it backs off once the way is clear. Default: 6.
    float return_speed_m_s;
    // How far down it may look. Default: -80.
    float min_pitch_degrees;
    // How far up. Default: 60.
    float max_pitch_degrees;
} NcOrbit;

// A camera that circles a character. It is predicted, so the server knows what the player aims along.
typedef struct NcOrbitCamera {
    // Which way it looks.
    float yaw_degrees;
    // How far above the level it looks.
    float pitch_degrees;
    // How far behind the pivot it is now.
    float distance_m;
} NcOrbitCamera;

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
    // How far a prediction may be off without a rollback: in the field's unit, or in degrees.
    double tolerance;
    // What a struct, an enum, an option or a list is made of.
    const struct NcField *parts;
    // Their number.
    size_t part_count;
    // Must be zero. A field stands in arrays, so it can grow only into this.
    uint64_t reserved[2];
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
    // Whether every player who sees it predicts it, as for a moving platform.
    uint8_t is_predicted_by_all;
    // Whether a peer that lacks it may still connect, and not see it.
    uint8_t is_optional;
} NcPrefab;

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
    uint8_t is_owner;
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
    // The product of projection and view, column by column. Left as zeros, the client sees every way.
    float view_projection[16];
} NcViewpoint;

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
    // How much of it was filled.
    uint32_t struct_size;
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

// What a capture records. Start from `nc_capture_config_default`.
typedef struct NcCaptureConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // If not 0, it is a rolling capture that keeps this much.
    uint32_t window_ms;
    // The one client that a server records, or 0 for all.
    uint64_t client;
    // The most to hold in memory. Default: 64 MiB.
    uint64_t max_bytes;
} NcCaptureConfig;

// Where a replay stands, in the capture's time.
typedef struct NcReplayInfo {
    // How much of it was filled.
    uint32_t struct_size;
    // Whether it is paused.
    uint8_t is_paused;
    // Whether everything has been played.
    uint8_t is_at_end;
    // When the recorded connection began.
    uint64_t start_ns;
    // When it ended.
    uint64_t end_ns;
    // How far it has got.
    uint64_t position_ns;
    // The recorded seconds that pass in one of the game's.
    double speed;
} NcReplayInfo;

// Which tickets a server takes.
typedef struct NcTicketPolicy {
    // Its `sizeof`.
    uint32_t struct_size;
    // The keys that a ticket may be sealed with.
    const struct NcTicketKey *keys;
    // Their number.
    size_t key_count;
    // The Unix time at which the game's `now_ns` was 0. Leave it 0 if that is `nc_now_ns`.
    uint64_t unix_time_at_origin_ns;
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
    // Whether each client waits for `nc_accept` or `nc_reject`. Default: no.
    uint8_t admits_manually;
    // How long a client that has timed out or lost its transport may still resume. Default: 0.
    uint32_t grace_period_ms;
    // How many connections may be joining or leaving from one address. Default: 32.
    uint32_t max_pending_per_address;
    // How many status queries are answered in a second. Default: 1,000.
    uint32_t status_answers_per_second;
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

// Where a server has sent a client. What it points to lasts until the service starts again.
typedef struct NcRedirection {
    // How much of it was filled.
    uint32_t struct_size;
    // Whether the server named the next one's key.
    uint8_t has_pinned_key;
    // That key, to pin.
    struct NcKey pinned_key;
    // The address in UTF-8, without a final zero.
    const uint8_t *address;
    // Its length.
    size_t address_bytes;
    // The ticket to show there.
    const uint8_t *ticket;
    // Its length.
    size_t ticket_bytes;
} NcRedirection;

// What a server says of itself. What it points to lasts as long as the query.
typedef struct NcServerStatus {
    // How much of it was filled.
    uint32_t struct_size;
    // Its clients.
    uint32_t clients;
    // How many it takes.
    uint32_t max_clients;
    // The game's version.
    uint32_t version;
    // The time that the answer took.
    uint64_t round_trip_ns;
    // The game's own bytes, which nobody vouches for.
    const uint8_t *data;
    // Their length.
    size_t data_bytes;
    // Whether the answer has come. Until then all else is zero.
    uint8_t has_answered;
    // Whether it lets newcomers in.
    uint8_t is_admitting;
    // Whether it speaks this library's wire protocol.
    uint8_t is_compatible;
} NcServerStatus;

// Something that happened. What it points to lasts until the next `nc_poll`.
typedef struct NcEvent {
    // How much of it was filled.
    uint32_t struct_size;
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
    const char *description;
    // Only the words that the peer's game gave with the reason, or empty.
    const char *text;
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
    // Whether a server is open to newcomers.
    uint8_t is_admitting;
    // Whether its client is suspended, and only a new transport can bring it back. `nc_resume_over` gives one.
    uint8_t needs_transport;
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
    // How much of it was filled.
    uint32_t struct_size;
    // The datagrams that entered it.
    uint64_t offered_datagrams;
    // Their bytes.
    uint64_t offered_bytes;
    // Those lost to chance, a burst, a blackout or the size limit.
    uint64_t lost_datagrams;
    // Their bytes.
    uint64_t lost_bytes;
    // Those that a full queue dropped.
    uint64_t dropped_datagrams;
    // Their bytes.
    uint64_t dropped_bytes;
    // The copies that it made.
    uint64_t duplicated_datagrams;
    // Those that left it, copies included.
    uint64_t delivered_datagrams;
    // Their bytes.
    uint64_t delivered_bytes;
    // The longest that entered it.
    uint64_t largest_datagram_bytes;
} NcLinkCounters;

// Settings for UDP, TCP and WebSocket. Zero is each one's default.
typedef struct NcSocketConfig {
    // Its `sizeof`.
    uint32_t struct_size;
    // The largest datagram. Default: 1,200.
    uint32_t max_datagram_bytes;
    // How many connections a TCP or WebSocket server holds. Default: 4,096.
    uint32_t max_peers;
    // The same for each IP address. Default: no limit.
    uint32_t max_peers_per_ip;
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

// Items that lie elsewhere.
typedef struct NcSlice {
    // The first of them.
    const void *items;
    // Their number.
    size_t count;
} NcSlice;

// A vehicle or a pedestrian is gone.
typedef struct NcDespawn {
    // Which one.
    uint32_t id;
} NcDespawn;

// A player asks to get into or out of a vehicle, or has done so.
typedef struct NcOccupancy {
    // Which vehicle.
    uint32_t vehicle;
    // Which player. In a request, the server must check that it is one of the sender's.
    uint32_t player;
} NcOccupancy;

// A player may not get into or out of a vehicle.
typedef struct NcOccupancyRefusal {
    // Which vehicle.
    uint32_t vehicle;
    // Which player.
    uint32_t player;
    // An `NC_REFUSAL_`.
    uint8_t reason;
} NcOccupancyRefusal;

// All that a late joiner needs to know of one pedestrian.
typedef struct NcLivePedestrian {
    // Its spawn, with its present pose.
    struct NcPedestrianSpawn spawn;
    // Its present state.
    struct NcPedestrianState state;
} NcLivePedestrian;

// Every live pedestrian, in one part or several.
typedef struct NcPedestrianInitialStateSnapshot {
    // Whether the snapshot begins with this part.
    uint8_t first;
    // Whether this part completes it.
    uint8_t last;
    // Those in this part.
    const struct NcLivePedestrian *pedestrians;
    // Their number.
    size_t count;
} NcPedestrianInitialStateSnapshot;

// Some or all of the pedestrians' poses at one tick. It may be lost or overtaken.
typedef struct NcPedestrianTransformBatch {
    // When the poses were taken.
    uint32_t tick;
    // The poses.
    const struct NcPedestrianTransform *transforms;
    // Their number.
    size_t count;
} NcPedestrianTransformBatch;

// A player asks for one of a vehicle's seats.
typedef struct NcSeatRequest {
    // Which vehicle.
    uint32_t vehicle;
    // Which player.
    uint32_t player;
    // Which seat, counting from `NC_SEAT_DRIVER`.
    uint8_t seat;
} NcSeatRequest;

// Some or all of the vehicles at one tick. It may be lost or overtaken.
typedef struct NcTrafficBatch {
    // When the snapshots were taken.
    uint32_t tick;
    // The snapshots.
    const struct NcVehicleSnapshot *vehicles;
    // Their number.
    size_t count;
} NcTrafficBatch;

// What several traffic lights show.
typedef struct NcTrafficLightBatch {
    // The lights.
    const struct NcTrafficLightSnapshot *lights;
    // Their number.
    size_t count;
} NcTrafficLightBatch;

// A vehicle has appeared.
typedef struct NcVehicleSpawn {
    // Which vehicle.
    uint32_t id;
    // The game's number for its model.
    uint16_t model;
    // In metres.
    float position[3];
    // From `nc_pack_rotations`.
    uint32_t rotation;
} NcVehicleSpawn;

// A character's tie to a platform. It gets one when it first lands on one.
typedef struct NcFooting {
    // The platform that it stands on, or in the air last stood on, or 0.
    uint64_t parent;
    // Its feet in that platform's space.
    float anchor[3];
    // Its yaw, less that platform's.
    float local_yaw_degrees;
    // The anchor's, in metres a second.
    float parent_velocity[3];
    // All that platforms have turned it, which the game adds to its camera.
    float carried_yaw_degrees;
    // For the library alone.
    float parity;
} NcFooting;

// Something that moves and carries characters. Its prefab must be predicted by all.
typedef struct NcPlatform {
    // Where it is.
    float position[3];
    // A quaternion. All zeros stands for no rotation.
    float rotation[4];
    // Where it was a step ago. At rest it is the same.
    float previous_position[3];
    // How it was turned then.
    float previous_rotation[4];
} NcPlatform;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's `NC_ABI_VERSION`, to compare with the header's.
uint32_t nc_abi_version(void);

// Makes a caster without a target, which casts this often and this far.
NcStatus nc_caster_create(uint32_t interval_ms, float reach_m, struct NcCaster **out);

// Frees a caster, or with null nothing.
NcStatus nc_caster_destroy(struct NcCaster *caster);

// Casts forwards from `eye` if it is time to. Call it each frame. A null `eye` drops the target.
NcStatus nc_caster_update(struct NcCaster *caster,
                          uint64_t now_ns,
                          const struct NcPose *eye,
                          NcCast cast,
                          void *user,
                          struct NcTargets *out);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_city_client_config_default(struct NcCityClientConfig *out, size_t size);

// Gives a stopped service a city, in place of `nc_display_enable` and `nc_prediction_enable`.
//
// `config` may be null. The calls that read the display and the prediction serve the game's own entities.
NcStatus nc_city_client_enable(struct NcService *service,
                               const struct NcCityClientConfig *config);

// Tells the server that the level has loaded, so that it spawns this client's player.
NcStatus nc_city_client_ready(struct NcService *service);

// Asks for the whole city afresh, as after reloading a level.
NcStatus nc_city_client_request_initial_state(struct NcService *service);

// Runs a frame, after polling: sends the controls, predicts, and moves the display on. `rules` may be null.
NcStatus nc_city_client_update(struct NcService *service,
                               const struct NcCityRules *rules);

// Sets the camera, which is sampled now and then. With matrices of zeros it sees all round.
NcStatus nc_city_client_set_camera(struct NcService *service, const struct NcCullPoint *camera);

// Samples an entity's position in place of a camera.
NcStatus nc_city_client_follow(struct NcService *service, uint64_t target);

// Sets the controls on foot, until they are set again.
NcStatus nc_city_client_set_walking(struct NcService *service, const struct NcWalkInput *controls);

// Sets the controls at the wheel, until they are set again.
NcStatus nc_city_client_set_driving(struct NcService *service, const struct NcControls *controls);

// Asks for a seat. An event answers.
NcStatus nc_city_client_request_enter(struct NcService *service, uint32_t vehicle, uint8_t seat);

// Asks to get out. An event answers.
NcStatus nc_city_client_request_exit(struct NcService *service);

// As the authority of the vehicle that it drives, says where the engine has that. Call it each frame.
NcStatus nc_city_client_claim_vehicle_pose(struct NcService *service,
                                           const struct NcPose *pose);

// Lists what the latest update passed, in order.
NcStatus nc_city_client_events(struct NcService *service,
                               struct NcCityClientEvent *out,
                               size_t capacity,
                               size_t *count);

// Says where all of the engine's vehicles are now. Rising ids are fastest.
//
// A new id spawns, with the model at its index in `models`, and one that is missing despawns.
NcStatus nc_city_server_set_traffic(struct NcService *service,
                                    const struct NcVehicleSnapshot *vehicles,
                                    const uint16_t *models,
                                    size_t count);

// Ends vehicles, even those that are driven or parked.
NcStatus nc_city_server_despawn_vehicles(struct NcService *service,
                                         const uint32_t *ids,
                                         size_t count);

// Gives parked vehicles back to traffic, which must list them from now on.
NcStatus nc_city_server_return_to_traffic(struct NcService *service,
                                          const uint32_t *ids,
                                          size_t count);

// Gives each vehicle's entity, or 0.
NcStatus nc_city_server_vehicle_entities(struct NcService *service,
                                         const uint32_t *ids,
                                         size_t count,
                                         uint64_t *out);

// Makes pedestrians, under ids that the engine chooses.
NcStatus nc_city_server_spawn_pedestrians(struct NcService *service,
                                          const struct NcPedestrianSpawn *spawns,
                                          size_t count);

// Says where all of the engine's pedestrians are now. One that is missing despawns, unless it is new.
NcStatus nc_city_server_set_pedestrians(struct NcService *service,
                                        const struct NcPedestrianTransform *transforms,
                                        size_t count);

// Ends pedestrians now.
NcStatus nc_city_server_despawn_pedestrians(struct NcService *service,
                                            const uint32_t *ids,
                                            size_t count);

// Sets what pedestrians are doing. Only what has changed is sent.
NcStatus nc_city_server_set_pedestrian_states(struct NcService *service,
                                              const struct NcPedestrianState *states,
                                              size_t count);

// Sets who is in charge of pedestrians' animations. Only what has changed is sent.
NcStatus nc_city_server_set_custom_anims(struct NcService *service,
                                         const struct NcPedestrianCustomAnim *anims,
                                         size_t count);

// Knocks pedestrians down. A client that comes later finds them fallen.
NcStatus nc_city_server_ragdoll(struct NcService *service,
                                const struct NcPedestrianRagdoll *hits,
                                size_t count);

// Gets fallen pedestrians back on their feet.
NcStatus nc_city_server_stand_up(struct NcService *service, const uint32_t *ids, size_t count);

// Gives each pedestrian's entity, or 0.
NcStatus nc_city_server_pedestrian_entities(struct NcService *service,
                                            const uint32_t *ids,
                                            size_t count,
                                            uint64_t *out);

// Says what any of the lights show. Only changes are sent, and a late joiner gets them all.
NcStatus nc_city_server_set_lights(struct NcService *service,
                                   const struct NcTrafficLightSnapshot *lights,
                                   size_t count);

// Removes those of the lights that are there.
NcStatus nc_city_server_remove_lights(struct NcService *service, const uint32_t *ids, size_t count);

// Adds one of the city's payloads, by its `NC_MESSAGE_`.
NcStatus nc_protocol_add_payload(struct NcProtocol *protocol, uint32_t message);

// Lists the players, in the order of their clients.
NcStatus nc_city_server_players(struct NcService *service,
                                struct NcPlayer *out,
                                size_t capacity,
                                size_t *count);

// Puts a client's player on its feet at `place`, out of any vehicle.
NcStatus nc_city_server_teleport_player(struct NcService *service,
                                        uint64_t client,
                                        const struct NcPose *place);

// Ends a client's player. The client's next ready signal spawns another.
NcStatus nc_city_server_despawn_player(struct NcService *service, uint64_t client);

// Lists the vehicles that players drive or have parked, in the order of their ids.
NcStatus nc_city_server_obstacles(struct NcService *service,
                                  struct NcObstacle *out,
                                  size_t capacity,
                                  size_t *count);

// Puts a vehicle that is driven or parked at `place`, at rest.
NcStatus nc_city_server_teleport_vehicle(struct NcService *service,
                                         uint32_t vehicle,
                                         const struct NcPose *place);

// Drives each chassis for one step as the default rules do: as a simple car on level ground.
NcStatus nc_chassis_roll(struct NcChassis *chassis,
                         const struct NcVehicleInput *vehicle_inputs,
                         size_t count,
                         float seconds);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_sight_default(struct NcSight *out, size_t size);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_city_server_config_default(struct NcCityServerConfig *out, size_t size);

// Gives a stopped service a city, in place of `nc_world_enable` and `nc_input_enable`. `config` may be null.
//
// In each tick, tell it the crowd, and call `nc_city_server_step` and `nc_world_send`. The `nc_world_`
// calls serve the game's own entities, and its own components on the city's.
NcStatus nc_city_server_enable(struct NcService *service,
                               const struct NcCityServerConfig *config);

// Answers the clients' requests, and moves the players and their vehicles by a tick. `rules` may be null.
NcStatus nc_city_server_step(struct NcService *service,
                             const struct NcCityRules *rules);

// Sets what one client may see, in place of the configuration's.
NcStatus nc_city_server_set_sight(struct NcService *service,
                                  uint64_t client,
                                  const struct NcSight *sight);

// Lists the clients' cameras, for the game's own culling.
NcStatus nc_city_server_cameras(struct NcService *service,
                                struct NcClientCamera *out,
                                size_t capacity,
                                size_t *count);

// Lists what happened in the latest step, and between that and the one before.
NcStatus nc_city_server_events(struct NcService *service,
                               struct NcCityServerEvent *out,
                               size_t capacity,
                               size_t *count);

// Lists the vehicles in sight, in rising order of id.
NcStatus nc_city_client_vehicles(struct NcService *service,
                                 struct NcShownVehicle *out,
                                 size_t capacity,
                                 size_t *count);

// Lists the pedestrians in sight, in rising order of id.
NcStatus nc_city_client_pedestrians(struct NcService *service,
                                    struct NcShownPedestrian *out,
                                    size_t capacity,
                                    size_t *count);

// Lists every traffic light, in rising order of id.
NcStatus nc_city_client_lights(struct NcService *service,
                               struct NcTrafficLightSnapshot *out,
                               size_t capacity,
                               size_t *count);

// Lists the players in sight, in rising order of id.
NcStatus nc_city_client_players(struct NcService *service,
                                struct NcPlayer *out,
                                size_t capacity,
                                size_t *count);

// Fills a struct of `size` bytes with the client's own player and standing.
NcStatus nc_city_client_info(struct NcService *service, struct NcCityClientInfo *out, size_t size);

// Gives a correction for each of the vehicles, which the engine's own physics has at `poses`.
NcStatus nc_city_client_corrections(struct NcService *service,
                                    const uint32_t *vehicles,
                                    const struct NcPose *poses,
                                    size_t count,
                                    struct NcCorrection *out);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_engine_model_default(struct NcEngineModel *out, size_t size);

// Gives the vehicles of one model another engine than the default.
NcStatus nc_city_client_set_engine(struct NcService *service,
                                   uint16_t model,
                                   const struct NcEngineModel *engine);

// Moves the sounds on by a frame of this length, and lists them as `nc_city_client_vehicles` does.
//
// They move on even if `out` lacks room, so repeat such a call with 0 seconds.
NcStatus nc_city_client_sounds(struct NcService *service,
                               float seconds,
                               struct NcSound *out,
                               size_t capacity,
                               size_t *count);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_hit_config_default(struct NcHitConfig *out, size_t size);

// Makes a hit world without entities. `config` may be null.
NcStatus nc_hits_create(const struct NcHitConfig *config, struct NcHitWorld **out);

// Frees a hit world, or with null nothing.
NcStatus nc_hits_destroy(struct NcHitWorld *hits);

// Fills a struct of `size` bytes with what it has done.
NcStatus nc_hits_stats(struct NcHitWorld *hits, struct NcHitStats *out, size_t size);

// Casts each shot against the environment, and up to there against the entities as they were at its
// view time. `out` gets where each ended.
NcStatus nc_hits_shoot(struct NcHitWorld *hits,
                       const struct NcShot *shots,
                       size_t count,
                       NcEnvironment environment,
                       void *user,
                       struct NcImpact *out);

// Damages each entity that a splash reaches and the environment does not hide, nearest first.
NcStatus nc_hits_explode(struct NcHitWorld *hits,
                         const struct NcSplash *splashes,
                         size_t count,
                         NcEnvironment environment,
                         void *user);

// Takes up to `capacity` of the oldest damage events. Call it until `count` is less than that.
NcStatus nc_hits_take_damage(struct NcHitWorld *hits,
                             struct NcDamage *out,
                             size_t capacity,
                             size_t *count);

// Adds entities that all have these hitboxes. One that is there starts afresh, without a past.
NcStatus nc_hits_insert(struct NcHitWorld *hits,
                        const uint64_t *entities,
                        size_t count,
                        const struct NcHitbox *hitboxes,
                        size_t hitbox_count);

// Gives entities other hitboxes from `tick` on. An attack that looks further back meets the old ones.
NcStatus nc_hits_reshape(struct NcHitWorld *hits,
                         uint32_t tick,
                         const uint64_t *entities,
                         size_t count,
                         const struct NcHitbox *hitboxes,
                         size_t hitbox_count);

// Removes those of the entities that are there, from the past too.
NcStatus nc_hits_remove(struct NcHitWorld *hits, const uint64_t *entities, size_t count);

// Says where entities are in the world at the end of `tick`.
NcStatus nc_hits_record(struct NcHitWorld *hits,
                        uint32_t tick,
                        const struct NcEntityPose *poses,
                        size_t count);

// As `nc_hits_record`, but they can be hit nowhere between the old place and the new.
NcStatus nc_hits_teleport(struct NcHitWorld *hits,
                          uint32_t tick,
                          const struct NcEntityPose *poses,
                          size_t count);

// Records every pose as a server's world has it in the current tick, and removes what is despawned.
NcStatus nc_hits_record_world(struct NcHitWorld *hits, struct NcService *service);

// Gives each entity's pose at a past time. For one that had none, all is zero.
NcStatus nc_hits_poses_at(struct NcHitWorld *hits,
                          const struct NcTickTime *time,
                          const uint64_t *entities,
                          size_t count,
                          struct NcEntityPose *out);

// Forgets all poses and earlier hitboxes, for a server whose ticks begin again.
NcStatus nc_hits_forget_past(struct NcHitWorld *hits);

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

// Takes as many events as there is room for. At the start of each tick, call it until `count` is 0.
NcStatus nc_mesh_poll(struct NcService *service,
                      struct NcMeshEvent *out,
                      size_t capacity,
                      size_t *count);

// Makes a service, which is never started, a worker with a world and input of its own.
//
// It listens for other nodes on UDP at `address`. They dial `public_address`, or with null where it is bound.
// In each tick of `nc_next_tick`, poll `nc_mesh_poll` and `nc_world_poll`, step, and call `nc_world_send`.
NcStatus nc_worker_enable(struct NcService *service,
                          struct NcMesh *mesh,
                          const char *address,
                          const char *public_address);

// Makes a stopped service a gateway, whose world is a copy of the workers'. Then start it as any server.
//
// In each tick of `nc_next_tick`, poll `nc_mesh_poll`, say who sees what, and call `nc_world_send`.
NcStatus nc_gateway_enable(struct NcService *service,
                           struct NcMesh *mesh);

// Fills a struct of `size` bytes with a node's state. If the node has given up, this fails with the reason.
NcStatus nc_mesh_info(struct NcService *service,
                      struct NcNodeInfo *out,
                      size_t size);

// Says who and where each entity is, be it a copy or not.
NcStatus nc_mesh_identities(struct NcService *service,
                            const uint64_t *entities,
                            size_t count,
                            struct NcIdentity *out);

// Calls on an entity's authority, whose `nc_world_poll` gives it at most once, from client 0.
NcStatus nc_mesh_call(struct NcService *service,
                      uint64_t target,
                      uint32_t message,
                      const void *value,
                      size_t size);

// Has a gateway keep a copy of only these regions, or with null of all. It always has what a client owns.
NcStatus nc_gateway_watch(struct NcService *service,
                          const uint32_t *regions,
                          size_t count);

// Asks one worker to greet a client, as is done when it connects.
NcStatus nc_gateway_greet(struct NcService *service, uint64_t client);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_mesh_config_default(struct NcMeshConfig *out, size_t size);

// Makes a mesh without containers. Its nodes share `secret`, which no client may have. `config` may be null.
NcStatus nc_mesh_create(const struct NcKey *secret,
                        const struct NcMeshConfig *config,
                        struct NcMesh **out);

// Frees a mesh, or with null nothing. Its nodes go on.
NcStatus nc_mesh_destroy(struct NcMesh *mesh);

// Keeps the directory in etcd, under a prefix that ends with `/`. It waits for etcd's answer, and fails without one.
//
// `endpoints` are URLs with commas between them. `user` and `password` may be null.
NcStatus nc_mesh_use_etcd(struct NcMesh *mesh,
                          const char *endpoints,
                          const char *prefix,
                          const char *user,
                          const char *password);

// Makes a mesh's first regions: a box cut into cells along the two level axes, numbered from 0.
NcStatus nc_mesh_add_grid(struct NcMesh *mesh,
                          const float *min,
                          const float *max,
                          uint32_t columns,
                          uint32_t rows);

// Adds regions. What is in none belongs to the nearest.
NcStatus nc_mesh_add_regions(struct NcMesh *mesh, const struct NcRegion *regions, size_t count);

// Gives every entity of the prefab `carrier` a container in its own space. A rider inside becomes its child.
NcStatus nc_mesh_add_cabin(struct NcMesh *mesh,
                           uint16_t carrier,
                           const float *min,
                           const float *max,
                           const uint16_t *riders,
                           size_t count);

// Lists the entities of which it is the authority. `nc_world_entities` lists the ghosts too.
NcStatus nc_worker_entities(struct NcService *service,
                            uint64_t *out,
                            size_t capacity,
                            size_t *count);

// Keeps `size` bytes for each entity under the game's number `chunk`. They go, as they are, with handovers and into checkpoints.
NcStatus nc_worker_set_private(struct NcService *service,
                               uint32_t chunk,
                               const uint64_t *entities,
                               size_t count,
                               const void *values,
                               size_t size);

// Reads each entity's chunk, cut or filled with zeros to `size` bytes. Unless it is null, `sizes` gets the true sizes, and 0 for none.
NcStatus nc_worker_get_private(struct NcService *service,
                               uint32_t chunk,
                               const uint64_t *entities,
                               size_t count,
                               void *values,
                               size_t size,
                               uint32_t *sizes);

// Marks entities as bots', or not.
NcStatus nc_worker_set_bot(struct NcService *service,
                           const uint64_t *entities,
                           size_t count,
                           uint8_t is_bot);

// Sends a message, with this tick, to a client of any gateway, or with 0 to them all.
NcStatus nc_worker_send(struct NcService *service,
                        uint64_t client,
                        uint32_t message,
                        const void *value,
                        size_t size);

// Copies what a client of any gateway gave as its join data.
NcStatus nc_worker_join_data(struct NcService *service,
                             uint64_t client,
                             uint8_t *out,
                             size_t capacity,
                             size_t *count);

// Gives the account in a client's ticket, or 0 if its gateway demands none.
NcStatus nc_worker_account(struct NcService *service, uint64_t client, uint64_t *out);

// Says how busy it is, in a measure that all workers share. Without it, its load is the number of its entities.
NcStatus nc_worker_set_load(struct NcService *service,
                            float load);

// Gives up its regions and entities. Keep the frames going until its state is `NC_NODE_STATE_LEFT`.
NcStatus nc_worker_drain(struct NcService *service);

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

// Adds `NC_COMPONENT_CHARACTER` and `NC_COMPONENT_WALK_INPUT`.
NcStatus nc_protocol_add_character(struct NcProtocol *protocol);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_gait_default(struct NcGait *out, size_t size);

// Walks each character for one step, with its input if its flag in `has_input` is set.
//
// A null `gait` stands for the defaults, and a null `slide` for a level floor.
NcStatus nc_characters_walk(struct NcCharacter *characters,
                            const struct NcWalkInput *walk_inputs,
                            const uint8_t *has_input,
                            size_t count,
                            const struct NcGait *gait,
                            float seconds,
                            NcCollisionQuery slide,
                            void *user);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_prediction_config_default(struct NcPredictionConfig *out, size_t size);

// Gives a stopped service that has a display the client's side of prediction. `config` may be null.
NcStatus nc_prediction_enable(struct NcService *service, const struct NcPredictionConfig *config);

// Sets one type of input for the ticks from now on. Each call in which a press is set is one press.
NcStatus nc_prediction_set_input(struct NcService *service,
                                 uint32_t input,
                                 const void *value,
                                 size_t size);

// Ends a step and begins the next: those of a rollback, then the ticks that have come due.
//
// Each frame, after polling and before `nc_display_update`, call it until `is_due` is 0. `size` is that of the struct.
NcStatus nc_prediction_next_step(struct NcService *service,
                                 struct NcStep *out,
                                 size_t size);

// Fills a struct of `size` bytes with how prediction is doing.
NcStatus nc_prediction_info(struct NcService *service, struct NcPredictionInfo *out, size_t size);

// Lists the predicted entities.
NcStatus nc_prediction_entities(struct NcService *service,
                                uint64_t *out,
                                size_t capacity,
                                size_t *count);

// As `nc_world_get`, for a predicted component as the newest step left it.
NcStatus nc_prediction_get(struct NcService *service,
                           uint32_t component,
                           const uint64_t *entities,
                           size_t count,
                           void *out,
                           size_t size,
                           uint8_t *found);

// As `nc_prediction_get`, between the two newest steps, as poses are shown.
NcStatus nc_prediction_smoothed(struct NcService *service,
                                uint32_t component,
                                const uint64_t *entities,
                                size_t count,
                                void *out,
                                size_t size,
                                uint8_t *found);

// Takes the place of `nc_display_poses`: predicted entities come from their steps, with corrections blended.
NcStatus nc_prediction_poses(struct NcService *service,
                             struct NcEntityPose *out,
                             size_t capacity,
                             size_t *count);

// Takes the place of `nc_display_poses_of`.
NcStatus nc_prediction_poses_of(struct NcService *service,
                                const uint64_t *entities,
                                size_t count,
                                struct NcEntityPose *out);

// Lists what the latest frame's steps brought about, in order.
NcStatus nc_prediction_events(struct NcService *service,
                              struct NcPredictionEvent *out,
                              size_t capacity,
                              size_t *count);

// Moves the platforms, once in each step and before any character. One that is not listed stands still.
//
// They are found fastest in the order of `nc_step_entities`.
NcStatus nc_step_move_platforms(const struct NcStep *step,
                                const struct NcEntityPose *poses,
                                size_t count);

// Walks these characters by their input in a world with platforms, and sets their state and poses.
//
// `gait` may be null. The query cannot use the step, so read the platforms beforehand.
NcStatus nc_step_walk_on_platforms(const struct NcStep *step,
                                   const uint64_t *entities,
                                   size_t count,
                                   const struct NcGait *gait,
                                   NcPlatformQuery query,
                                   void *user);

// Has the prediction's poses show other players where they stand on a platform, not trailing it.
//
// Call it after each update of the display.
NcStatus nc_prediction_update_riders(struct NcService *service, uint64_t now_ns);

// Has `validator` see each client's input in each tick, or with null nobody.
NcStatus nc_input_set_validator(struct NcService *service, NcValidator validator, void *user);

// Reads one type of the input into a struct of `size` bytes.
NcStatus nc_review_get(struct NcInputReview *review, uint32_t input, void *out, size_t size);

// Replaces one type of the input, for this tick.
NcStatus nc_review_set(struct NcInputReview *review,
                       uint32_t input,
                       const void *value,
                       size_t size);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_input_config_default(struct NcInputConfig *out, size_t size);

// Gives a stopped service that has a world the server's side of prediction. `config` may be null.
//
// In each tick call `nc_input_step`, the game's step, `nc_input_send` and `nc_world_send`.
NcStatus nc_input_enable(struct NcService *service, const struct NcInputConfig *config);

// Sends a client's input to an entity that it owns, or with 0 to none.
NcStatus nc_input_set_control(struct NcService *service, uint64_t client, uint64_t entity);

// Sets an input of entities that the server drives, such as bots. It stays, but for its presses.
NcStatus nc_input_drive(struct NcService *service,
                        uint32_t input,
                        const uint64_t *entities,
                        size_t count,
                        const void *values,
                        size_t size);

// Leaves entities without input, whether a client controlled them or the server drove them.
NcStatus nc_input_release(struct NcService *service, const uint64_t *entities, size_t count);

// Begins the step that makes the server's current tick, in a struct of `size` bytes. `nc_input_send` ends it.
NcStatus nc_input_step(struct NcService *service,
                       struct NcStep *out,
                       size_t size);

// Queues each client's state of the current tick. Call it before `nc_world_send`.
NcStatus nc_input_send(struct NcService *service);

// Fills a struct of `size` bytes with how a client's input is doing.
NcStatus nc_input_stats(struct NcService *service,
                        uint64_t client,
                        struct NcInputStats *out,
                        size_t size);

// Lists the entities that have a predicted component. Both sides get the same order.
NcStatus nc_step_entities(const struct NcStep *step,
                          uint32_t component,
                          uint64_t *out,
                          size_t capacity,
                          size_t *count);

// As `nc_world_get`. A client reads what it does not predict as it is on display.
NcStatus nc_step_get(const struct NcStep *step,
                     uint32_t component,
                     const uint64_t *entities,
                     size_t count,
                     void *out,
                     size_t size,
                     uint8_t *found);

// As `nc_step_get`, for the entities' input. One that nothing controls has none.
NcStatus nc_step_inputs(const struct NcStep *step,
                        uint32_t input,
                        const uint64_t *entities,
                        size_t count,
                        void *out,
                        size_t size,
                        uint8_t *found);

// Gives the time at which each entity's player saw the world when giving this input.
NcStatus nc_step_view_times(const struct NcStep *step,
                            const uint64_t *entities,
                            size_t count,
                            struct NcTickTime *out);

// Gives each entity's prefab, or -1.
NcStatus nc_step_prefabs(const struct NcStep *step,
                         const uint64_t *entities,
                         size_t count,
                         int32_t *out);

// Adds or replaces a predicted component of each entity.
NcStatus nc_step_set(const struct NcStep *step,
                     uint32_t component,
                     const uint64_t *entities,
                     size_t count,
                     const void *values,
                     size_t size);

// Removes a predicted component from each entity that has it.
NcStatus nc_step_remove(const struct NcStep *step,
                        uint32_t component,
                        const uint64_t *entities,
                        size_t count);

// Says where entities without a parent are to be shown. Do it in every step.
NcStatus nc_step_set_poses(const struct NcStep *step,
                           const struct NcEntityPose *poses,
                           size_t count);

// As `nc_step_set_poses`, but they are shown nowhere between the old place and the new.
NcStatus nc_step_teleport(const struct NcStep *step,
                          const struct NcEntityPose *poses,
                          size_t count);

// Makes an entity for the owner of `by`, who has it at once, under a local id.
//
// `key` matches the client's spawn to the server's, so take it from predicted state, such as a count.
NcStatus nc_step_spawn(const struct NcStep *step,
                       uint16_t prefab,
                       uint64_t by,
                       uint16_t key,
                       uint64_t *out);

// Ends entities.
NcStatus nc_step_despawn(const struct NcStep *step, const uint64_t *entities, size_t count);

// Adds the components of tilts, orbit cameras, platforms and footings.
//
// Together with `nc_protocol_add_character`, it matches `character::register` in Rust.
NcStatus nc_protocol_add_character_parts(struct NcProtocol *protocol);

// Gives the least lean that points a body's up along each of `count` vectors of three floats.
NcStatus nc_tilts_towards(const float *ups, size_t count, struct NcTilt *out);

// Gives each character's pose, with its tilt unless `tilts` is null.
NcStatus nc_characters_poses(const struct NcCharacter *characters,
                             const struct NcTilt *tilts,
                             size_t count,
                             struct NcPose *out);

// Gives what each character sees in first person, from this far above its feet.
NcStatus nc_characters_eyes(const struct NcCharacter *characters,
                            size_t count,
                            float eye_height_m,
                            struct NcEye *out);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_orbit_default(struct NcOrbit *out, size_t size);

// Has each camera follow its character for one step, and stay out of walls. `orbit` may be null.
NcStatus nc_cameras_follow(struct NcOrbitCamera *cameras,
                           const struct NcCharacter *characters,
                           const struct NcWalkInput *walk_inputs,
                           const uint8_t *has_input,
                           size_t count,
                           const struct NcOrbit *orbit,
                           float seconds,
                           NcEnvironment environment,
                           void *user);

// Gives what each camera sees, with its character's feet at three floats of `feet`. `orbit` may be null.
NcStatus nc_cameras_eyes(const struct NcOrbitCamera *cameras,
                         const float *feet,
                         size_t count,
                         const struct NcOrbit *orbit,
                         struct NcEye *out);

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
NcStatus nc_replication_config_default(struct NcReplicationConfig *out, size_t size);

// Gives a stopped service the server's side of replication. `config` may be null.
NcStatus nc_world_enable(struct NcService *service, const struct NcReplicationConfig *config);

// Makes all changes since the last call those of the current tick, and queues each client's packets.
//
// With a city, it sends that too. Call it once a tick, after the game's own messages, because it may use all the budget that is left.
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

// Fills a struct of `size` bytes with the next event. After `nc_poll`, call it until that is `NC_WORLD_EVENT_KIND_NONE`.
NcStatus nc_world_poll(struct NcService *service,
                       struct NcWorldEvent *out,
                       size_t size);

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
NcStatus nc_capture_config_default(struct NcCaptureConfig *out, size_t size);

// Starts recording. Call it after enabling every system. `config` may be null.
NcStatus nc_capture_start(struct NcService *service, const struct NcCaptureConfig *config);

// Gives the bytes to append to the file, of which a rolling capture has none until it stops. Call it after `nc_flush`.
//
// They last until the next such call. With `NC_STATUS_FULL` they are the capture's last, and still to be written.
NcStatus nc_capture_take(struct NcService *service,
                         const uint8_t **bytes,
                         size_t *count);

// Gives a whole file of what a rolling capture holds, and rolls on. The bytes last as those of `nc_capture_take` do.
NcStatus nc_capture_dump(struct NcService *service,
                         const uint8_t **bytes,
                         size_t *count);

// Stops recording, and gives the last bytes as `nc_capture_take` does.
NcStatus nc_capture_stop(struct NcService *service, const uint8_t **bytes, size_t *count);

// Starts a client that gets what one of a capture's connections got, counted from 0. It copies the file's bytes.
NcStatus nc_replay_start(struct NcService *service,
                         const uint8_t *bytes,
                         size_t count,
                         uint32_t connection);

// Stops the server's time and the messages, or lets them go on.
NcStatus nc_replay_set_paused(struct NcService *service, uint8_t is_paused);

// Sets the speed, which is over 0 and at most 1,000.
NcStatus nc_replay_set_speed(struct NcService *service, double speed);

// Goes to a time of the capture. To the game this is a reconnection.
NcStatus nc_replay_seek(struct NcService *service, uint64_t time_ns);

// Fills a struct of `size` bytes with where a replay stands.
NcStatus nc_replay_info(struct NcService *service, struct NcReplayInfo *out, size_t size);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_service_config_default(struct NcServiceConfig *out, size_t size);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_server_config_default(struct NcServerConfig *out, size_t size);

// Fills a struct of `size` bytes with the defaults.
NcStatus nc_client_config_default(struct NcClientConfig *out, size_t size);

// Carries a client's session on over a new transport to the same server, and uses that up.
NcStatus nc_resume_over(struct NcService *service, struct NcTransport *transport);

// Whether a client, or with `NC_SERVER` the server, is away and may yet resume.
NcStatus nc_is_suspended(struct NcService *service, uint64_t peer, uint8_t *out);

// Opens or closes a server to newcomers. Opening it calls a drain off.
NcStatus nc_set_admitting(struct NcService *service, uint8_t is_admitting);

// Closes a server to newcomers, and stops it with this text when its last client has gone, or after `within_ms`.
NcStatus nc_drain(struct NcService *service,
                  const char *text,
                  uint32_t within_ms);

// Sends a client on to another server, with a sealed ticket and that server's public key, or null.
NcStatus nc_redirect(struct NcService *service,
                     uint64_t client,
                     const char *address,
                     const uint8_t *ticket,
                     size_t ticket_bytes,
                     const struct NcKey *pinned_key);

// Fills a struct of `size` bytes after `NC_REASON_REDIRECTED`. The game connects there itself.
NcStatus nc_redirection(struct NcService *service, struct NcRedirection *out, size_t size);

// Sets the game's own part of a server's status: up to 320 bytes, which anyone can read.
NcStatus nc_set_status_data(struct NcService *service, const uint8_t *data, size_t count);

// Makes a query over a client's transport, and uses that up.
NcStatus nc_query_create(struct NcTransport *transport, struct NcStatusQuery **out);

// Frees a query, or with null nothing.
NcStatus nc_query_destroy(struct NcStatusQuery *query);

// Fills a struct of `size` bytes. Call it every frame until the server has answered. After three seconds without, it is `NC_STATUS_NOT_FOUND`.
NcStatus nc_query_poll(struct NcStatusQuery *query,
                       uint64_t now_ns,
                       struct NcServerStatus *out,
                       size_t size);

// Fills a struct of `size` bytes with the next event. Call it until that is `NC_EVENT_KIND_NONE`.
//
// A message that is malformed is dropped, and counted in the statistics.
NcStatus nc_poll(struct NcService *service, struct NcEvent *out, size_t size);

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
NcStatus nc_reject(struct NcService *service, uint64_t client, const char *text);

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
                               struct NcLinkCounters *incoming,
                               size_t size);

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
