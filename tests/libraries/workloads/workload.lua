-- Exercises the interpreter, the compiler, the collector and the libraries. Nothing printed
-- depends on addresses or on the order of a table.
local seed, scale = ...
math.randomseed(seed)
local random = math.random
local parts = {}

local function part(name, run) parts[#parts + 1] = { name = name, run = run } end

local function digest(text, hash)
  hash = hash or 0
  for i = 1, #text do hash = (hash ~ text:byte(i)) * 1099511628211 end
  return hash
end

part("calls", function()
  local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
  local function sum(...) return select("#", ...) > 0 and (...) + sum(select(2, ...)) or 0 end
  local total = 0
  for _ = 1, scale do total = total + fibonacci(random(20, 22)) + sum(1, 2, 3, random(9)) end
  return total
end)

part("sieve", function()
  local limit, composite, count = 40000 * scale, {}, 0
  for n = 1, limit do composite[n] = false end
  for n = 2, limit do
    if not composite[n] then
      count = count + 1
      for multiple = n * n, limit, n do composite[multiple] = true end
    end
  end
  return count
end)

part("orbits", function()
  local bodies = {}
  for i = 1, 6 do bodies[i] = { x = random() * 9, y = random() * 9, dx = 0, dy = 0 } end
  for _ = 1, 500 * scale do
    for i, a in ipairs(bodies) do
      for j = i + 1, #bodies do
        local b = bodies[j]
        local x, y = b.x - a.x, b.y - a.y
        local square = x * x + y * y + 0.1
        local pull = 0.01 / (square * math.sqrt(square))
        a.dx, a.dy, b.dx, b.dy = a.dx + x * pull, a.dy + y * pull, b.dx - x * pull, b.dy - y * pull
      end
      a.x, a.y = a.x + a.dx * 0.01, a.y + a.dy * 0.01
    end
  end
  return ("%.9g %a"):format(bodies[1].x, bodies[6].y)
end)

part("trees", function()
  local function build(depth) return depth > 0 and { build(depth - 1), build(depth - 1) } or {} end
  local function size(tree) return tree[1] and 1 + size(tree[1]) + size(tree[2]) or 1 end
  local total = 0
  for round = 1, 4 * scale do
    collectgarbage(round % 2 == 0 and "generational" or "incremental")
    total = total + size(build(random(9, 11)))
  end
  return total
end)

part("words", function()
  local words, counts, distinct = {}, {}, {}
  for i = 1, 4000 * scale do
    words[i] = string.char(random(97, 122), random(97, 102)):rep(random(3)) .. random(9)
  end
  local text = table.concat(words, " ")
  for word in text:gmatch("%a+") do
    if not counts[word] then distinct[#distinct + 1] = word end
    counts[word] = (counts[word] or 0) + 1
  end
  table.sort(distinct, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
  table.sort(words)
  local swapped, changes = text:gsub("(%a+)(%d)", "%2%1")
  return ("%s %s %d %x"):format(distinct[1], words[#words // 2], changes, digest(swapped:upper()))
end)

part("objects", function()
  local Vector = {}
  Vector.__index = Vector
  local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
  function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
  function Vector.__lt(a, b) return a:norm() < b:norm() end
  function Vector:norm() return self.x // 3 + self.y % 7 + (self.x >> 2 ~ self.y << 61) end
  local position, smaller = vector(0, 0), 0
  for _ = 1, 6000 * scale do
    local step = vector(random(-9, 9), random(math.mininteger, math.maxinteger))
    position = position + step
    if step < position then smaller = smaller + 1 end
  end
  return position:norm() .. " " .. smaller
end)

part("coroutines", function()
  local total, closed = 0, 0
  local numbers = coroutine.wrap(function()
    while true do coroutine.yield(random(100)) end
  end)
  for _ = 1, 4000 * scale do
    local _ <close> = setmetatable({}, { __close = function() closed = closed + 1 end })
    local ok, value = pcall(function(n) return n % 5 > 0 and n or error({ n }) end, numbers())
    total = total + (ok and value or -value[1])
  end
  return total .. " " .. closed
end)

part("compiler", function()
  local operators, hash = { "+", "-", "*", "&", "|", "~" }, 0
  local function expression(depth)
    if depth == 0 then return random(2) == 1 and "x" or tostring(random(1 << 40)) end
    return ("(%s %s %s)"):format(expression(depth - 1), operators[random(6)], expression(depth - 1))
  end
  for round = 1, 60 * scale do
    local source = "local x = ... for i = 1, 3 do x = " .. expression(5) .. " end return x"
    local value = load(string.dump(assert(load(source))))(round)
    local packed = string.pack("<i8dz", value, value / 3, utf8.char(round % 5000 + 1))
    hash = digest(packed .. select(2, string.unpack("<i8d", packed)), hash)
  end
  return hash
end)

for _, each in ipairs(parts) do print(each.name, each.run()) end
