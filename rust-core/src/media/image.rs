//! Brings an image within what models' services take. One that they refuse stays in the
//! conversation, and every later request fails with it.

use std::io::Cursor;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::codecs::jpeg::JpegEncoder;
use image::{
    DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits, Rgb, RgbImage,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::work::Job;

const MOST_SIDE: u32 = 2000;
/// In base64 this comes to 1 MB.
const MOST_BYTES: usize = 750_000;
/// A small file can unpack to gigabytes.
pub const MOST_PIXELS: u64 = 64_000_000;
pub const PATIENCE_MS: u64 = 30_000;
const JPEG_QUALITY: u8 = 85;

/// An image for a model.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Picture {
    pub mime_type: String,
    /// In base64.
    pub data: String,
}

#[derive(Serialize, Deserialize)]
pub struct FitJob(#[serde(with = "serde_bytes")] pub Vec<u8>);

#[derive(Serialize, Deserialize)]
pub enum Fitted {
    /// With its new width and height, if it was scaled.
    Picture(Picture, Option<(u32, u32)>),
    /// It is not PNG, JPEG, GIF or WebP.
    OtherFormat,
    Broken,
    TooManyPixels,
}

impl Job for FitJob {
    const NAME: &str = "fit";
    type Output = Fitted;
}

impl FitJob {
    pub fn run(self) -> Fitted {
        match image::guess_format(&self.0) {
            Ok(format) if format.reading_enabled() => {
                fit(&self.0, format).unwrap_or(Fitted::Broken)
            }
            _ => Fitted::OtherFormat,
        }
    }
}

/// An image that fits is decoded too, which is the only proof that it is whole.
fn fit(bytes: &[u8], format: ImageFormat) -> ImageResult<Fitted> {
    let pixels = imagesize::blob_size(bytes).map(|size| size.width as u64 * size.height as u64);
    if pixels.is_ok_and(|pixels| pixels > MOST_PIXELS) {
        return Ok(Fitted::TooManyPixels);
    }
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    // The decoder may find another size in the header than the check above did.
    Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let image = DynamicImage::from_decoder(decoder)?;
    if width.max(height) <= MOST_SIDE && bytes.len() <= MOST_BYTES {
        return Ok(Fitted::Picture(Picture::new(bytes, format), None));
    }
    let mut side = MOST_SIDE.min(width.max(height));
    loop {
        let mut scaled = image.thumbnail(side, side);
        scaled.apply_orientation(orientation);
        if let Some(picture) = encoded(&scaled, format)? {
            return Ok(Fitted::Picture(picture, Some((scaled.width(), scaled.height()))));
        }
        side = side * 3 / 4;
    }
}

/// PNG keeps the text of a screenshot sharp, so it is tried first. `None` if nothing fits.
fn encoded(image: &DynamicImage, original: ImageFormat) -> ImageResult<Option<Picture>> {
    let mut bytes = vec![];
    if original != ImageFormat::Jpeg {
        image.write_to(Cursor::new(&mut bytes), ImageFormat::Png)?;
        if bytes.len() <= MOST_BYTES {
            return Ok(Some(Picture::new(&bytes, ImageFormat::Png)));
        }
        bytes.clear();
    }
    JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(&on_white(image))?;
    Ok((bytes.len() <= MOST_BYTES).then(|| Picture::new(&bytes, ImageFormat::Jpeg)))
}

/// JPEG has no transparency, and what is transparent is mostly stored as black.
fn on_white(image: &DynamicImage) -> RgbImage {
    let pixels = image.to_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = pixels.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|colour| (255 - (255 - colour) * alpha / 255) as u8))
    })
}

impl Picture {
    fn new(bytes: &[u8], format: ImageFormat) -> Self {
        Self { mime_type: format.to_mime_type().to_owned(), data: STANDARD.encode(bytes) }
    }
}
