use mastaba::{
    Image, Map, MapKind, Material, Mesh, Sky, Texture, Tint, Transform, Wrap,
    glam::{Affine2, Quat, Vec2, Vec3, Vec4},
};

use super::{sharp_map, textured_rig};
use crate::{
    rig::{Path, Rig, assert_alike, differing_pixels},
    square::{assert_light, filling, light_at, over, pixels, spawn, spawn_quad},
};

/// Every channel is different, so reading the wrong one shows.
const TEXEL: [u8; 4] = [51, 102, 153, 77];
const AS_DATA: Vec4 = Vec4::new(0.2, 0.4, 0.6, 77.0 / 255.0);
const AS_COLOR: Vec3 = Vec3::new(0.033_105, 0.132_868, 0.318_547);
/// Red and green over blue and white.
const QUARTERS: [[Vec3; 2]; 2] = [[Vec3::X, Vec3::Y], [Vec3::Z, Vec3::ONE]];

fn quarters(rig: &Rig, kind: MapKind) -> Map {
    let bytes =
        QUARTERS.as_flattened().iter().flat_map(|color| (color.extend(1.0) * 255.0).as_u8vec4().to_array());
    sharp_map(rig, kind, Texture::color(2, 2, bytes.collect()))
}

fn sunny_rig() -> Rig {
    let mut rig = textured_rig(Path::Compute);
    rig.set_sky(Sky::default());
    rig.add_sun();
    rig
}

fn picture_of(rig: &mut Rig, place: Transform, mesh: &Mesh, material: Material) -> Image {
    let entity = spawn(rig, place, rig.assets.add_mesh(mesh.clone()).unwrap(), material);
    let image = rig.render().image;
    rig.world.despawn(entity).unwrap();
    image
}

#[test]
fn each_map_scales_its_own_factor_by_its_own_channel() {
    type Scale = fn(&mut Material);
    let cases: [(MapKind, bool, Scale); 7] = [
        (MapKind::BaseColor, true, |it| it.base_color *= AS_COLOR.extend(1.0)),
        (MapKind::Emissive, true, |it| it.emissive *= AS_COLOR),
        (MapKind::SpecularColor, true, |it| it.specular_color *= AS_COLOR),
        (MapKind::MetallicRoughness, false, |it| {
            it.roughness *= AS_DATA.y;
            it.metallic *= AS_DATA.z;
        }),
        (MapKind::Specular, false, |it| it.specular *= AS_DATA.w),
        (MapKind::Clearcoat, false, |it| it.clearcoat *= AS_DATA.x),
        (MapKind::ClearcoatRoughness, false, |it| it.clearcoat_roughness *= AS_DATA.y),
    ];
    let plain = Material {
        metallic: 0.3,
        roughness: 0.7,
        emissive: Vec3::splat(0.02),
        ior: 2.0,
        clearcoat: 0.9,
        clearcoat_roughness: 0.5,
        ..Material::matte([0.1, 0.08, 0.06])
    };
    let (mut rig, ball, place) = (sunny_rig(), Mesh::sphere(12), Transform::at([0.0, 0.0, -1.1]));
    let unmapped = picture_of(&mut rig, place, &ball, plain.clone());
    for (kind, srgb, scale) in cases {
        println!("{kind:?}");
        let map = sharp_map(&rig, kind, Texture { srgb, ..Texture::data(1, 1, TEXEL.into()) });
        let mapped = picture_of(&mut rig, place, &ball, plain.clone().with_map(map));
        let mut scaled = plain.clone();
        scale(&mut scaled);
        assert_alike(&mapped, &picture_of(&mut rig, place, &ball, scaled), 1, 0);
        assert!(differing_pixels(&mapped, &unmapped, 3) > 100);
    }
}

#[test]
fn an_occlusion_map_dims_the_sky_by_its_strength_and_leaves_the_sun_alone() {
    let mut rig = textured_rig(Path::Compute);
    let map = sharp_map(&rig, MapKind::Occlusion, Texture::data(1, 1, TEXEL.into()));
    let chalk = Material { occlusion_strength: 0.75, ..Material::default() };
    spawn_quad(&mut rig, over(0.0, 0.0, 0.5, 1.0, 2.0), chalk.clone());
    spawn_quad(&mut rig, over(0.5, 0.0, 1.0, 1.0, 2.0), chalk.with_map(map));
    rig.set_sky(Sky::uniform(Vec3::splat(0.5)));
    let image = rig.render().image;
    assert_light(&image, 31, 32, [0.5; 3]);
    assert_light(&image, 32, 32, [0.5 * (1.0 - 0.75 * (1.0 - AS_DATA.x)); 3]);

    rig.set_sky(Sky::uniform(Vec3::ZERO));
    rig.add_sun();
    let image = rig.render().image;
    assert!(light_at(&image, 31, 32).x > 0.5);
    assert_light(&image, 32, 32, light_at(&image, 31, 32));
}

#[test]
fn a_normal_map_tilts_a_surface_as_its_vertices_would_with_or_without_tangents_and_mirrored() {
    const BYTES: [u8; 4] = [204, 179, 217, 255];
    let slope = Vec2::new(BYTES[0].into(), BYTES[1].into()) / 127.5 - 1.0;
    // Green is up the picture, as in glTF.
    let tilt = (0.5 * slope).extend((1.0 - slope.length_squared()).sqrt()).normalize();
    let tilted = Mesh { normals: vec![tilt; 4], ..Mesh::quad() };
    let with_tangents = Mesh { tangents: vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4], ..Mesh::quad() };

    let mut rig = sunny_rig();
    let plain = Material {
        roughness: 0.5,
        clearcoat: 1.0,
        clearcoat_roughness: 0.3,
        normal_scale: 0.5,
        clearcoat_normal_scale: 0.5,
        ..Material::matte([0.2, 0.1, 0.05])
    };
    let [base, coat] = [MapKind::Normal, MapKind::ClearcoatNormal]
        .map(|kind| sharp_map(&rig, kind, Texture::data(1, 1, BYTES.into())));
    let mapped = plain.clone().with_map(base).with_map(coat);
    for mirror in [-1.0, 1.0] {
        let place = Transform::at([0.0, 0.0, -0.7]).with_rotation(Quat::from_rotation_z(0.4));
        let place = place.with_scale([mirror, 1.0, 1.0]);
        let expected = picture_of(&mut rig, place, &tilted, plain.clone());
        for mesh in [&Mesh::quad(), &with_tangents] {
            assert_alike(&picture_of(&mut rig, place, mesh, mapped.clone()), &expected, 2, 0);
        }
        for alone in [base, coat] {
            let half_done = picture_of(&mut rig, place, &with_tangents, plain.clone().with_map(alone));
            assert!(differing_pixels(&half_done, &expected, 4) > 100, "{:?} alone", alone.kind);
        }
    }
}

#[test]
fn each_map_follows_its_own_uv_set_transform_and_wrapping() {
    for mut rig in [Path::Floor, Path::Compute].into_iter().map(textured_rig) {
        let mut quad = Mesh::quad();
        quad.uvs[1] = quad.uvs[0].iter().map(|uv| Vec2::new(uv.y, uv.x)).collect();
        let transform =
            Affine2::from_scale_angle_translation(Vec2::new(2.0, 4.0), 0.0, Vec2::new(0.25, -1.0));
        let wrap = [Wrap::Mirror, Wrap::Clamp];
        let glow = Map { uv_set: 1, transform, wrap, ..quarters(&rig, MapKind::Emissive) };
        let material = Material { emissive: Vec3::splat(0.25), specular: 0.0, ..Material::default() };
        let material = material.with_map(glow).with_map(quarters(&rig, MapKind::BaseColor));
        rig.set_sky(Sky::uniform(Vec3::splat(0.5)));

        let image = picture_of(&mut rig, filling(2.0), &quad, material);
        for (x, y) in pixels(&image) {
            let base = QUARTERS[y as usize / 32][x as usize / 32];
            let at = transform.transform_point2((Vec2::new(y as f32, x as f32) + 0.5) / 64.0);
            let glow = QUARTERS[usize::from(at.y > 0.5)][usize::from((0.5..1.5).contains(&(at.x % 2.0)))];
            assert_light(&image, x, y, 0.5 * base + 0.25 * glow);
        }
    }
}

#[test]
fn the_factor_the_map_the_vertex_colours_and_the_tint_multiply() {
    let mut rig = textured_rig(Path::Compute);
    let mut quad = Mesh::quad();
    quad.colors = quad.uvs[0].iter().map(|uv| Vec4::new(uv.x, uv.y, 1.0, 1.0)).collect();
    let (factor, tint) = (Vec3::new(0.9, 0.8, 0.7), Vec3::new(0.8, 1.0, 0.5));
    let material = Material::unlit(factor).with_map(quarters(&rig, MapKind::BaseColor));
    let quad = rig.assets.add_mesh(quad).unwrap();
    let entity = spawn(&mut rig, filling(2.0), quad, material);
    rig.world.insert_one(entity, Tint(tint.extend(1.0))).unwrap();
    let image = rig.render().image;
    for (x, y) in pixels(&image) {
        let painted = ((Vec2::new(x as f32, y as f32) + 0.5) / 64.0).extend(1.0);
        assert_light(&image, x, y, factor * QUARTERS[y as usize / 32][x as usize / 32] * painted * tint);
    }
}

#[test]
fn a_fine_pattern_on_a_floor_fades_to_its_mean_with_no_seam_between_triangles() {
    let mut rig = textured_rig(Path::Compute);
    let checker = Texture::color(2, 2, [[255; 4], [0; 4], [0; 4], [255; 4]].concat());
    let map = Map::new(MapKind::BaseColor, rig.assets.add_texture(checker).unwrap());
    let map = Map { transform: Affine2::from_scale(Vec2::splat(4000.0)), ..map };
    let level = Quat::from_rotation_y(0.7) * Quat::from_rotation_x(-90f32.to_radians());
    let floor = Transform::at([0.0, -1.0, 0.0]).with_rotation(level).with_scale([100.0; 3]);
    spawn_quad(&mut rig, floor, Material::unlit(Vec3::ONE).with_map(map));
    let image = rig.render().image;
    for (x, y) in pixels(&image).filter(|&(_, y)| y > 34) {
        assert_light(&image, x, y, [0.5; 3]);
    }
}
