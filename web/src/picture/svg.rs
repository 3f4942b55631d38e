use super::{Camera, Pen, Point, Scene, Surface};

struct Svg(String);

pub fn render(scene: &Scene, camera: &Camera) -> String {
    let [width, height] = camera.size;
    let mut svg = Svg(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
         font-family='sans-serif' font-size='11' text-anchor='middle' stroke-linejoin='round'>\n"
    ));
    scene.paint(camera, &mut svg);
    svg.0 + "</svg>\n"
}

fn style(Pen { colour, width, opacity, dashed }: Pen) -> String {
    let dashes = if dashed { " stroke-dasharray='4 3'" } else { "" };
    match width {
        Some(width) => {
            format!("fill='none' stroke='{colour}' stroke-width='{width}' opacity='{opacity}'{dashes}")
        }
        None => format!("fill='{colour}' opacity='{opacity}'"),
    }
}

impl Surface for Svg {
    fn clear(&mut self, colour: &str) {
        self.0 += &format!("<rect width='100%' height='100%' fill='{colour}'/>\n");
    }

    fn circle(&mut self, pen: Pen, [x, y]: Point, radius: f64) {
        self.0 += &format!("<circle cx='{x:.2}' cy='{y:.2}' r='{radius:.2}' {}/>\n", style(pen));
    }

    fn path(&mut self, pen: Pen, points: &[Point]) {
        let points: String = points.iter().map(|[x, y]| format!("{x:.2},{y:.2} ")).collect();
        self.0 += &format!("<polyline points='{points}' {}/>\n", style(pen));
    }

    /// Scenes hold only numbers and the axes' names, so there is nothing to escape.
    fn text(&mut self, pen: Pen, [x, y]: Point, text: &str) {
        self.0 += &format!("<text x='{x:.2}' y='{y:.2}' dy='4' {}>{text}</text>\n", style(pen));
    }
}
