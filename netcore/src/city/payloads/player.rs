use crate::Message;

/// The sender has loaded the level, and is ready to play.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[message(library_id = 22, lane = 16, to_server)]
pub struct PlayerReady;

/// Where the sender's camera is and what it sees. Only the newest counts.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq)]
#[message(library_id = 23, delivery = sequenced, lane = 16, to_server)]
#[repr(C)]
pub struct CullPoint {
    /// The camera's position, in metres.
    pub position: [f32; 3],
    /// From the world to the camera, as four columns.
    pub view: [[f32; 4]; 4],
    /// From the camera to clip space, as four columns.
    pub projection: [[f32; 4]; 4],
}
