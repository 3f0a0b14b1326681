# Makes a program of a page's C++ blocks. It reads the README and then the page.
#   ```cpp declarations   goes outside any function; the README's come before every page's
#   ```cpp                runs, in order; outside the README, with an empty shop table in `db`
#   ```cpp not-run        is only compiled; in the README, after the others
FNR == 1 { ++file }
/^```cpp/ {
  kind = $2
  text = "#line " (FNR + 1) " \"" FILENAME "\"\n"
  inside = 1
  next
}
inside && /^```/ {
  inside = 0
  if (file == 1) {
    if (kind == "declarations") shared = shared text
  } else if (kind == "declarations") {
    if (page !~ /README/) declarations = declarations text
  } else if (kind == "not-run" && page ~ /README/) {
    last = last "if (false) {\n" text "}\n"
  } else {
    body = body (kind == "not-run" ? "if (false) {\n" text "}\n" : text)
  }
  next
}
inside && /^#include/ { includes = includes $0 "\n"; $0 = "" }
inside { text = text $0 "\n" }
END {
  print "#include <cassert>\n#include <cstdio>\n#include <iostream>\n" includes shared declarations > out
  print "int main() {\nstd::remove(\"shop.db\");" > out
  if (page !~ /README/) print "auto db = mt::client::local().value();\ndb.run(mt::create_table(schema)).value();" > out
  print body last "}" > out
}
