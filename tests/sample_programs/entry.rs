// Plays the first sign. It holds as many megabytes as its argument says, filled by a thread.
fn main() {
    let megabytes: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut lines = std::io::stdin().lines();
    lines.next();
    println!("{{\"protocol\": 1}}");
    for _ in lines {
        let kept = std::thread::spawn(move || vec![1u8; megabytes << 20]).join().unwrap();
        println!("{{\"move\": {}}}", kept[kept.len() - 1]);
    }
}
