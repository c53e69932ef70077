#include "tests/support/screen.h"

#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <X11/extensions/Xcomposite.h>
#include <X11/extensions/Xrandr.h>

#include <numeric>

#include "core/error.h"
#include "gpu/x_server.h"

namespace followspot::test {
namespace {

std::string place_below(const XServer& server, Window window, const std::string& title) {
    XWindowAttributes found{};
    if (XGetWindowAttributes(server.get(), window, &found) == 0 || found.map_state != IsViewable) return "hidden";
    char* name = nullptr;
    XFetchName(server.get(), window, &name);
    const bool is_it = name != nullptr && title == name;
    XFree(name);
    Window other = 0, *children = nullptr;
    XTranslateCoordinates(server.get(), window, server.root(), 0, 0, &found.x, &found.y, &other);
    if (is_it) return text(found.x, ",", found.y, " ", found.width, "x", found.height);
    unsigned count = 0;
    XQueryTree(server.get(), window, &other, &other, &children, &count);
    std::string place = "hidden";
    for (unsigned i = 0; i < count && place == "hidden"; ++i) place = place_below(server, children[i], title);
    XFree(children);
    return place;
}

}  // namespace

std::string place_of(const std::string& title) {
    const XServer server;
    return place_below(server, server.root(), title);
}

unsigned long top_window() {
    const XServer server;
    Atom type = None;
    int format = 0;
    unsigned long count = 0, more = 0;
    unsigned char* bytes = nullptr;
    XGetWindowProperty(server.get(), server.root(), server.atom("_NET_CLIENT_LIST_STACKING"), 0, 1000, False, XA_WINDOW,
                       &type, &format, &count, &more, &bytes);
    const Window top = count > 0 ? reinterpret_cast<const Window*>(bytes)[count - 1] : None;
    XFree(bytes);
    return top;
}

void while_composited(const std::function<void()>& body) {
    const XServer server;
    XCompositeRedirectSubwindows(server.get(), server.root(), CompositeRedirectAutomatic);
    XSync(server.get(), False);
    body();
}

void set_connector_type(const std::string& type) {
    const XServer server;
    XRRScreenResources* screen = XRRGetScreenResourcesCurrent(server.get(), server.root());
    const Atom value = server.atom(type);
    XRRChangeOutputProperty(server.get(), screen->outputs[0], server.atom("ConnectorType"), XA_ATOM, 32,
                            PropModeReplace, reinterpret_cast<const unsigned char*>(&value), 1);
    XRRFreeScreenResources(screen);
}

std::vector<long> lit_columns() {
    const XServer server;
    XImage* image = XGetImage(server.get(), server.root(), 0, 0, XDisplayWidth(server.get(), 0),
                              XDisplayHeight(server.get(), 0), AllPlanes, ZPixmap);
    std::vector<long> counts(image->width);
    for (int y = 0; y < image->height; ++y) {
        for (int x = 0; x < image->width; ++x) counts[x] += (XGetPixel(image, x, y) & 0xFFFFFFU) != 0 ? 1 : 0;
    }
    XDestroyImage(image);
    return counts;
}

long lit_pixels() {
    const std::vector<long> counts = lit_columns();
    return std::reduce(counts.begin(), counts.end());
}

int saver_timeout_s() {
    int seconds = 0, other = 0;
    XGetScreenSaver(XServer().get(), &seconds, &other, &other, &other);
    return seconds;
}

void set_saver_timeout_s(int seconds) {
    XSetScreenSaver(XServer().get(), seconds, seconds, DefaultBlanking, DefaultExposures);
}

}  // namespace followspot::test
