struct packet { char data[]; int length; };
struct counted { int length; char data[] __attribute__((counted_by(lenght))); };
