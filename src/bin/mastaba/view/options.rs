//! A widget for each setting of the picture, and the debug views with their legends.

use egui::{Color32, RichText, Slider, SliderClamping, Ui};
use mastaba::{Culling, DebugView, Projection, Renderer, Settings, ShadowSettings, wgpu::PresentMode};

use super::{
    panel::{figure, labelled},
    pilot::Pilot,
};
use crate::settings::{EFFECTS, Named};

const GREEN: Color32 = Color32::from_rgb(90, 225, 110);
const RED: Color32 = Color32::from_rgb(255, 100, 85);
const BLUE: Color32 = Color32::from_rgb(110, 150, 255);

pub struct Shown {
    pub setting: DebugView,
    name: &'static str,
    legend: &'static [(Color32, &'static str)],
}

/// In the order of their keys.
pub const DEBUG_VIEWS: [Shown; 7] = [
    Shown { setting: DebugView::Off, name: "Lit", legend: &[] },
    Shown {
        setting: DebugView::Pyramid(0),
        name: "Depth pyramid",
        legend: &[(Color32::WHITE, "near"), (Color32::GRAY, "far")],
    },
    Shown { setting: DebugView::Phases, name: "Phases", legend: &[(GREEN, "phase one"), (RED, "phase two")] },
    Shown {
        setting: DebugView::Lod,
        name: "Levels of detail",
        legend: &[(RED, "finest"), (Color32::YELLOW, "fine"), (GREEN, "coarse"), (BLUE, "coarsest")],
    },
    Shown { setting: DebugView::Clusters, name: "Clusters", legend: &[] },
    Shown {
        setting: DebugView::Rasteriser,
        name: "Rasteriser",
        legend: &[(BLUE, "hardware"), (RED, "compute")],
    },
    Shown {
        setting: DebugView::FrozenCulling,
        name: "Frozen culling",
        legend: &[(GREEN, "visible"), (RED, "occluded"), (Color32::GRAY, "outside the view")],
    },
];

impl Named for PresentMode {
    const NAMES: &[(&str, Self)] =
        &[("vsync", Self::AutoVsync), ("mailbox", Self::Mailbox), ("at once", Self::AutoNoVsync)];
}

pub fn show_view(ui: &mut Ui, settings: &mut Settings) {
    let is_shown =
        |view: &&Shown| std::mem::discriminant(&view.setting) == std::mem::discriminant(&settings.debug);
    let shown = DEBUG_VIEWS.iter().find(is_shown).unwrap_or(&DEBUG_VIEWS[0]);
    labelled(ui, "View", |ui| {
        let menu = egui::ComboBox::from_id_salt("view").width(ui.available_width());
        menu.selected_text(shown.name).show_ui(ui, |ui| {
            for view in &DEBUG_VIEWS {
                ui.selectable_value(&mut settings.debug, view.setting, view.name);
            }
        });
    });
    let last_level = (settings.render_size().max_element() / 2).max(1).ilog2();
    match &mut settings.debug {
        DebugView::Pyramid(_) if settings.culling != Culling::Occlusion => {
            ui.weak("Only occlusion culling builds a pyramid.");
        }
        DebugView::Pyramid(level) => slide(ui, "Level", Slider::new(level, 0..=last_level)),
        DebugView::FrozenCulling => _ = ui.weak("Move away to see what was culled."),
        _ => {}
    }
    if !shown.legend.is_empty() {
        ui.horizontal_wrapped(|ui| {
            shown.legend.iter().for_each(|&(color, text)| _ = ui.label(RichText::new(text).color(color)));
        });
    }
}

pub fn show_settings(ui: &mut Ui, renderer: &mut Renderer) {
    let used = renderer.gpu().raster_for(&renderer.settings);
    // Naming every field makes a new setting a compile error until it has a widget.
    let Settings {
        size,
        render_scale,
        msaa,
        culling,
        lod_error,
        raster,
        shadows: ShadowSettings { enabled, resolution, distance },
        effects,
        tone_map,
        frames_in_flight,
        texture_reserve: _,
        present_mode,
        debug: _,
    } = &mut renderer.settings;
    figure(ui, "Size", format_args!("{} x {}", size.x, size.y));
    slide(ui, "Render scale", Slider::new(render_scale, 0.25..=2.0).step_by(0.05));
    choose(ui, "Samples", msaa);
    choose(ui, "Culling", culling);
    slide(ui, "LOD error", Slider::new(lod_error, 0.0..=8.0).max_decimals(2));
    labelled(ui, "Rasteriser", |ui| {
        let text =
            if used == *raster { used.name().into() } else { format!("{} ({})", raster.name(), used.name()) };
        let menu = egui::ComboBox::from_id_salt("raster").width(ui.available_width());
        menu.selected_text(text).show_ui(ui, |ui| choices(ui, raster));
    });
    choose(ui, "Tone map", tone_map);
    choose(ui, "In flight", frames_in_flight);
    choose(ui, "Present", present_mode);
    choose(ui, "Shadows", enabled);
    ui.add_enabled_ui(*enabled, |ui| {
        let mut power = resolution.ilog2();
        let texels = Slider::new(&mut power, 8..=12).custom_formatter(|power, _| power.exp2().to_string());
        slide(ui, "  Texels", texels.custom_parser(|text| text.parse().ok().map(f64::log2)));
        *resolution = 1 << power;
        slide(ui, "  Distance", Slider::new(distance, 0.1..=10_000.0).logarithmic(true).max_decimals(1));
    });
    ui.horizontal_wrapped(|ui| {
        for (name, switch) in EFFECTS {
            ui.checkbox(switch(effects), name.replace('-', " "));
        }
    });
}

pub fn show_lens(ui: &mut Ui, pilot: &mut Pilot) {
    if let Projection::Perspective { vertical_fov, .. } = &mut pilot.camera.projection {
        let degrees = Slider::from_get_set(10.0..=120.0, |new| {
            new.inspect(|degrees| *vertical_fov = degrees.to_radians() as f32);
            vertical_fov.to_degrees().into()
        });
        slide(ui, "Field of view", degrees.max_decimals(0).suffix("°"));
    }
    let stops = Slider::from_get_set(-16.0..=16.0, |new| {
        new.inspect(|stops| pilot.camera.exposure = stops.exp2() as f32);
        pilot.camera.exposure.log2().into()
    });
    slide(ui, "Exposure", stops.fixed_decimals(1));
    figure(ui, "Speed", format_args!("{:.2} m/s", pilot.speed()));
    figure(ui, "At", format_args!("{:.1}", pilot.place.translation));
}

pub fn choose<T: Named>(ui: &mut Ui, name: &str, value: &mut T) {
    labelled(ui, name, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        choices(ui, value);
    });
}

fn choices<T: Named>(ui: &mut Ui, value: &mut T) {
    T::NAMES.iter().for_each(|&(name, choice)| _ = ui.selectable_value(value, choice, name));
}

/// A value from outside the slider's range, as the command line or a file may give, is left alone.
fn slide(ui: &mut Ui, name: &str, slider: Slider<'_>) {
    labelled(ui, name, |ui| _ = ui.add(slider.clamping(SliderClamping::Edits)));
}
