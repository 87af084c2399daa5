//! Readies a scene on a thread of its own, while the window shows the last one.

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver, TryRecvError},
    },
    thread,
};

use anyhow::{Result, anyhow};
use mastaba::{Assets, Gpu, Settings};
use parking_lot::Mutex;

use super::stage::Stage;
use crate::source::SceneArgs;

pub struct Loading {
    pub name: String,
    step: Step,
    assets: Assets,
    /// The most assets that have been waiting to be built.
    backlog: usize,
    news: Receiver<News>,
    /// The thread holds this while it draws, so that giving up never leaves it inside the driver at exit.
    gpu: Arc<Mutex<Option<Gpu>>>,
}

#[derive(Clone, Copy)]
enum Step {
    Reading,
    Building,
    Drawing,
}

enum News {
    Reached(Step),
    Finished(Result<Box<Stage>>),
}

impl Loading {
    pub fn start(args: SceneArgs, gpu: &Gpu, settings: Settings) -> Self {
        let (assets, gpu) = (Assets::new(), Arc::new(Mutex::new(Some(gpu.clone()))));
        let (sender, news) = mpsc::channel();
        let loading = Self {
            name: args.name(),
            step: Step::Reading,
            assets: assets.clone(),
            backlog: 1,
            news,
            gpu: gpu.clone(),
        };
        // Nobody listens once another scene has been asked for.
        let tell = move |news| _ = sender.send(news);
        thread::spawn(move || {
            let (scene, model) = match args.load(&assets) {
                Ok(loaded) => loaded,
                Err(error) => return tell(News::Finished(Err(error))),
            };
            tell(News::Reached(Step::Building));
            assets.wait();
            tell(News::Reached(Step::Drawing));
            if let Some(gpu) = &*gpu.lock() {
                let stage = Stage::new(args.name(), scene, model.as_ref(), assets, gpu, settings);
                tell(News::Finished(stage.and_then(Stage::rehearse).map(Box::new)));
            }
        });
        loading
    }

    /// The scene, once it is ready.
    pub fn poll(&mut self) -> Option<Result<Stage>> {
        self.backlog = self.backlog.max(self.assets.building());
        loop {
            match self.news.try_recv() {
                Ok(News::Reached(step)) => self.step = step,
                Ok(News::Finished(stage)) => return Some(stage.map(|stage| *stage)),
                Err(TryRecvError::Empty) => return None,
                Err(TryRecvError::Disconnected) => return Some(Err(anyhow!("loading stopped short"))),
            }
        }
    }

    /// What it is doing, and how far it has come, from 0 to 1.
    pub fn progress(&self) -> (&'static str, f32) {
        let unbuilt = (self.assets.building() as f32 / self.backlog as f32).min(1.0);
        match self.step {
            Step::Reading => ("Reading the scene", 0.1),
            Step::Building => ("Building meshes and textures", 0.85 - 0.6 * unbuilt),
            Step::Drawing => ("Compiling shaders and uploading", 0.9),
        }
    }
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.gpu.lock().take();
    }
}
