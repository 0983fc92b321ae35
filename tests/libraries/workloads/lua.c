/* Runs workload.lua, from the current folder, with the seed and the scale as its arguments. */

#include "input.h"
#include <lauxlib.h>
#include <lualib.h>

int main(int argc, char **argv) {
    int scale = read_arguments(argc, argv);
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    int status = luaL_loadfile(lua, "workload.lua");
    if (status == LUA_OK) {
        lua_pushinteger(lua, (lua_Integer)random_state);
        lua_pushinteger(lua, scale);
        status = lua_pcall(lua, 2, 0, 0);
    }
    require(status == LUA_OK, status == LUA_OK ? "" : lua_tostring(lua, -1));
    lua_close(lua);
}
