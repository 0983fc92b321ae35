int value __attribute__((shiny));
void draw(struct canvas *target);
