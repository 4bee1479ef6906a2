/** Linux: GTK 4 and WebKitGTK 6. */
import { CString, dlopen, JSCallback, type Pointer, toArrayBuffer } from "bun:ffi";
import { existsSync } from "node:fs";
import { c, type Handles, type Toolkit } from "./toolkit.ts";

const [SELECT_FOLDER, ACCEPTED] = [2, -3];

// GTK and GLib are found through WebKit, which links them.
const { symbols: gtk } = dlopen("libwebkitgtk-6.0.so.4", {
  g_set_prgname: { args: ["ptr"] },
  g_setenv: { args: ["ptr", "ptr", "i32"] },
  g_signal_connect_data: { args: ["ptr", "ptr", "ptr", "ptr", "ptr", "i32"] },
  g_object_unref: { args: ["ptr"] },
  g_file_get_path: { args: ["ptr"], returns: "ptr" },
  g_bytes_get_size: { args: ["ptr"], returns: "u32" },
  g_bytes_get_data: { args: ["ptr", "ptr"], returns: "ptr" },
  g_bytes_unref: { args: ["ptr"] },
  gdk_texture_save_to_png_bytes: { args: ["ptr"], returns: "ptr" },
  gtk_file_chooser_native_new: { args: ["ptr", "ptr", "i32", "ptr", "ptr"], returns: "ptr" },
  gtk_file_chooser_get_file: { args: ["ptr"], returns: "ptr" },
  gtk_native_dialog_set_modal: { args: ["ptr", "i32"] },
  gtk_native_dialog_show: { args: ["ptr"] },
  webkit_user_script_new: { args: ["ptr", "i32", "i32", "ptr", "ptr"], returns: "ptr" },
  webkit_user_content_manager_add_script: { args: ["ptr", "ptr"] },
  webkit_settings_set_javascript_can_access_clipboard: { args: ["ptr", "i32"] },
  webkit_web_view_get_settings: { args: ["ptr"], returns: "ptr" },
  webkit_web_view_get_user_content_manager: { args: ["ptr"], returns: "ptr" },
  webkit_web_view_load_html: { args: ["ptr", "ptr", "ptr"] },
  webkit_web_view_get_snapshot: { args: ["ptr", "i32", "i32", "ptr", "ptr", "ptr"] },
  webkit_web_view_get_snapshot_finish: { args: ["ptr", "ptr", "ptr"], returns: "ptr" },
});

// Before the window is made: the name ties it to its .desktop entry.
gtk.g_set_prgname(c("sui-desktop"));
// With no GPU, WebKit would compile its shaders for an emulated one, which holds up the first picture for a second.
if (!existsSync("/dev/dri")) gtk.g_setenv(c("WEBKIT_SKIA_ENABLE_CPU_RENDERING"), c("1"), 0);

function pngOf(texture: Pointer | bigint): string | undefined {
  const bytes = gtk.gdk_texture_save_to_png_bytes(texture);
  const data = gtk.g_bytes_get_data(bytes, null);
  const png = data ? Buffer.from(toArrayBuffer(data, 0, gtk.g_bytes_get_size(bytes))).toString("base64") : undefined;
  gtk.g_bytes_unref(bytes);
  gtk.g_object_unref(texture);
  return png;
}

export const toolkit = ({ window, view }: Handles): Toolkit => ({
  load(html, url, frameScript) {
    // The library turns this on, which would let a previewed page read the clipboard.
    gtk.webkit_settings_set_javascript_can_access_clipboard(gtk.webkit_web_view_get_settings(view), 0);
    const script = gtk.webkit_user_script_new(c(frameScript), 0, 0, null, null);
    gtk.webkit_user_content_manager_add_script(gtk.webkit_web_view_get_user_content_manager(view), script);
    gtk.webkit_web_view_load_html(view, c(html), c(url));
  },

  pickFolder(done) {
    const dialog = gtk.gtk_file_chooser_native_new(c("Open a folder"), window, SELECT_FOLDER, null, null);
    const answered = new JSCallback(
      (_dialog: Pointer, response: number) => {
        const file = response === ACCEPTED ? gtk.gtk_file_chooser_get_file(dialog) : null;
        const path = file && gtk.g_file_get_path(file);
        done(path ? String(new CString(path)) : undefined);
        gtk.g_object_unref(dialog);
      },
      { args: ["ptr", "i32"] },
    );
    gtk.g_signal_connect_data(dialog, c("response"), answered.ptr, null, null, 0);
    gtk.gtk_native_dialog_set_modal(dialog, 1);
    gtk.gtk_native_dialog_show(dialog);
  },

  snapshot(done) {
    const taken = new JSCallback(
      (_view: Pointer, result: Pointer) => {
        const texture = gtk.webkit_web_view_get_snapshot_finish(view, result, null);
        done(texture ? pngOf(texture) : undefined);
      },
      { args: ["ptr", "ptr"] },
    );
    gtk.webkit_web_view_get_snapshot(view, 0, 0, null, taken.ptr, null);
  },
});
