//! The only module that knows JavaScript: the core and a worker as classes, and the host as an object.

mod host;

use std::rc::Rc;

use serde::Serialize;
use serde_json::Value;
use serde_wasm_bindgen::{Serializer, from_value};
use wasm_bindgen::prelude::*;

use crate::session::{Core, Step};
use crate::worker::Worker;
use host::JsHost;

const LONGEST_SHORT_LIST: usize = 16;

#[wasm_bindgen]
pub struct WasmCore(Core);

#[wasm_bindgen]
impl WasmCore {
    #[wasm_bindgen(constructor)]
    pub fn new(host: JsHost, config: JsValue) -> Result<Self, JsError> {
        Ok(Self(Core::new(Rc::new(host), from_value(config)?)?))
    }

    pub fn configure(&mut self, config: JsValue) -> Result<(), JsError> {
        Ok(self.0.configure(from_value(config)?)?)
    }

    pub fn problem(&mut self) -> Option<String> {
        self.0.problem().map(|error| error.to_string())
    }

    pub fn notices(&self) -> Vec<String> {
        self.0.notices()
    }

    #[wasm_bindgen(js_name = shareRules)]
    pub fn share_rules(&self) -> Option<String> {
        self.0.share_rules().err().map(|error| error.to_string())
    }

    #[wasm_bindgen(js_name = maxRequestBytes)]
    pub fn max_request_bytes(&mut self) -> usize {
        self.0.max_request_bytes()
    }

    #[wasm_bindgen(js_name = sizeProblem)]
    pub fn size_problem(&self, json: &[u8]) -> Option<String> {
        self.0.size_problem(json).map(|error| error.to_string())
    }

    pub fn tidy(&self) {
        self.0.tidy();
    }

    #[wasm_bindgen(js_name = hasChores)]
    pub fn has_chores(&self) -> bool {
        self.0.has_chores()
    }

    #[wasm_bindgen(js_name = setDocuments)]
    pub fn set_documents(
        &mut self,
        changed: JsValue,
        unchanged: Vec<String>,
    ) -> Result<(), JsError> {
        self.0.set_documents(from_value(changed)?, &unchanged);
        Ok(())
    }

    #[wasm_bindgen(js_name = noteUserActs)]
    pub fn note_user_acts(&self, paths: Vec<String>) {
        self.0.note_user_acts(&paths);
    }

    pub fn call(&mut self, request: Vec<u8>, caller: JsValue) -> Result<JsValue, JsError> {
        step_to_js(&self.0.call(request, from_value(caller)?))
    }

    pub fn command(&mut self, request: Vec<u8>, caller: JsValue) -> Result<JsValue, JsError> {
        step_to_js(&self.0.command(request, from_value(caller)?))
    }

    pub fn resume(&mut self, ticket: &str, answer: JsValue) -> Result<JsValue, JsError> {
        step_to_js(&self.0.resume(ticket, from_value(answer)?))
    }

    #[wasm_bindgen(js_name = takeUp)]
    pub fn take_up(
        &mut self,
        request: Vec<u8>,
        caller: JsValue,
        ticket: &str,
        answer: JsValue,
    ) -> Result<JsValue, JsError> {
        step_to_js(&self.0.take_up(request, from_value(caller)?, ticket, from_value(answer)?))
    }

    pub fn crashed() -> Result<JsValue, JsError> {
        to_js(&Core::crashed())
    }
}

#[wasm_bindgen]
pub struct WasmWorker(Worker);

#[wasm_bindgen]
impl WasmWorker {
    #[wasm_bindgen(constructor)]
    pub fn new(host: JsHost) -> Self {
        Self(Worker::new(Rc::new(host)))
    }

    pub fn work(&mut self, order: &[u8]) -> Option<Vec<u8>> {
        self.0.work(order)
    }
}

#[wasm_bindgen]
pub fn manifest() -> Result<JsValue, JsError> {
    to_js(&crate::manifest::manifest())
}

/// Each string that crosses costs a call, so a result with long lists crosses as one.
fn step_to_js(step: &Step) -> Result<JsValue, JsError> {
    let is_long = |list: &Vec<Value>| list.len() > LONGEST_SHORT_LIST;
    if let Step::Done(reply) = step
        && reply.result.values().filter_map(Value::as_array).any(is_long)
    {
        let json = serde_json::to_string(step)?;
        return js_sys::JSON::parse(&json).map_err(|_| JsError::new("not JSON"));
    }
    to_js(step)
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&Serializer::json_compatible().serialize_bytes_as_arrays(false))?)
}
