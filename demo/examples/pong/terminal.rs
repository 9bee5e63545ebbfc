//! The keyboard and the screen.

use std::io::{self, Write};
use std::time::Duration;

use crossterm::event::{self, KeyCode, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue, style::Print};

use crate::client::Scene;
use crate::shared::{HALF_LENGTH_M, HALF_WIDTH_M, MAX_CHAT_BYTES, PADDLE_REACH_M, Score};

/// A character is a metre high and half a metre wide.
const ROWS: usize = 2 * HALF_WIDTH_M as usize + 1;
const COLUMNS: usize = 4 * HALF_LENGTH_M as usize + 1;
const KEY_STEP_M: f32 = 2.0;

pub(crate) enum Request {
    Say(String),
    Quit,
}

pub(crate) struct Terminal {
    pub aim_y: f32,
    typed: String,
}

impl Terminal {
    pub(crate) fn open() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        Ok(Self { aim_y: 0.0, typed: String::new() })
    }

    pub(crate) fn read_keys(&mut self) -> io::Result<Option<Request>> {
        while event::poll(Duration::ZERO)? {
            let Some(key) = event::read()?.as_key_press_event() else { continue };
            match key.code {
                KeyCode::Up => self.aim_y = (self.aim_y + KEY_STEP_M).min(HALF_WIDTH_M),
                KeyCode::Down => self.aim_y = (self.aim_y - KEY_STEP_M).max(-HALF_WIDTH_M),
                KeyCode::Esc => return Ok(Some(Request::Quit)),
                KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => {
                    return Ok(Some(Request::Quit));
                }
                KeyCode::Enter => return Ok(Some(Request::Say(std::mem::take(&mut self.typed)))),
                KeyCode::Backspace => _ = self.typed.pop(),
                KeyCode::Char(letter) if self.typed.len() + letter.len_utf8() <= MAX_CHAT_BYTES => {
                    self.typed.push(letter);
                }
                _ => {}
            }
        }
        Ok(None)
    }

    pub(crate) fn draw(&self, scene: &Scene, chat: &[String]) -> io::Result<()> {
        let Score([left, right]) = scene.score;
        let mut lines = vec![format!("{:-^COLUMNS$}", format!(" {left} : {right} "))];
        lines.extend(court(scene).iter().map(String::from_iter));
        lines.push(format!("{:-^COLUMNS$}", " Up and Down move, Enter chats, Esc quits "));
        // Another player's text must not reach the terminal as commands.
        lines.extend(chat.iter().map(|line| line.replace(char::is_control, " ")));

        let mut screen = Vec::new();
        queue!(screen, cursor::MoveTo(0, 0))?;
        for line in lines {
            queue!(screen, Print(line), Clear(ClearType::UntilNewLine), Print("\r\n"))?;
        }
        queue!(screen, Print("> "), Print(&self.typed), Clear(ClearType::FromCursorDown))?;
        io::stdout().write_all(&screen)?;
        io::stdout().flush()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = execute!(io::stdout(), LeaveAlternateScreen);
        _ = terminal::disable_raw_mode();
    }
}

fn court(scene: &Scene) -> [[char; COLUMNS]; ROWS] {
    let mut cells = [[' '; COLUMNS]; ROWS];
    let mut put = |[x, y]: [f32; 2], letter| {
        let row = (HALF_WIDTH_M - y).round() as usize;
        let column = (2.0 * (HALF_LENGTH_M + x)).round() as usize;
        cells[row.min(ROWS - 1)][column.min(COLUMNS - 1)] = letter;
    };
    for (paddle, letter) in [(scene.own_paddle, '#'), (scene.other_paddle, '|')] {
        let Some([x, y]) = paddle else { continue };
        for offset_m in -PADDLE_REACH_M as i8..=PADDLE_REACH_M as i8 {
            put([x, y + f32::from(offset_m)], letter);
        }
    }
    put(scene.ball, 'o');
    cells
}
