"""The messages of the protocols that we speak, in the order of their opcodes."""

import functools
from typing import NamedTuple

# Requests, then events: name:signature, and :interface where the message makes an object.
_DATA_CONTROL = {
    "{}_data_control_manager_v1": (
        "create_data_source:n:{}_data_control_source_v1"
        " get_data_device:no:{}_data_control_device_v1",
        "",
    ),
    "{}_data_control_device_v1": (
        "set_selection:o destroy set_primary_selection:o",
        "data_offer:n:{}_data_control_offer_v1 selection:o finished primary_selection:o",
    ),
    "{}_data_control_source_v1": ("offer:s destroy", "send:sh cancelled"),
    "{}_data_control_offer_v1": ("receive:sh destroy", "offer:s"),
}
_MESSAGES = {
    "wl_display": ("sync:n:wl_callback get_registry:n:wl_registry", "error:ous delete_id:u"),
    "wl_callback": ("", "done:u"),
    "wl_registry": ("bind:usun", "global:usu global_remove:u"),
    "wl_compositor": ("create_surface:n:wl_surface", ""),
    "wl_surface": (
        "destroy attach:oii damage:iiii frame:n:wl_callback set_opaque_region:o"
        " set_input_region:o commit",
        "enter:o leave:o",
    ),
    "wl_shm": ("create_pool:nhi:wl_shm_pool", "format:u"),
    "wl_shm_pool": ("create_buffer:niiiiu:wl_buffer destroy", ""),
    "wl_buffer": ("destroy", "release"),
    "wl_seat": ("get_pointer:n:wl_pointer get_keyboard:n:wl_keyboard", "capabilities:u name:s"),
    "wl_pointer": (
        "set_cursor:uoii release",
        "enter:uoff leave:uo motion:uff button:uuuu axis:uuf",
    ),
    "wl_keyboard": (
        "release",
        "keymap:uhu enter:uoa leave:uo key:uuuu modifiers:uuuuu repeat_info:ii",
    ),
    "wl_output": ("release", "geometry:iiiiissi mode:uiii done scale:i name:s description:s"),
    "zxdg_output_manager_v1": ("destroy get_xdg_output:no:zxdg_output_v1", ""),
    "zxdg_output_v1": ("destroy", "logical_position:ii logical_size:ii done name:s description:s"),
    "zwlr_output_manager_v1": (
        "create_configuration:nu:zwlr_output_configuration_v1",
        "head:n:zwlr_output_head_v1 done:u finished",
    ),
    "zwlr_output_head_v1": (
        "",
        "name:s description:s physical_size:ii mode:n:zwlr_output_mode_v1 enabled:i"
        " current_mode:o position:ii transform:i scale:f finished",
    ),
    "zwlr_output_mode_v1": ("", "size:ii refresh:i preferred finished"),
    "zwlr_output_configuration_v1": (
        "enable_head:no:zwlr_output_configuration_head_v1 disable_head:o apply test destroy",
        "succeeded failed cancelled",
    ),
    "zwlr_output_configuration_head_v1": (
        "set_mode:o set_custom_mode:iii set_position:ii set_transform:i set_scale:f",
        "",
    ),
    "zwlr_layer_shell_v1": ("get_layer_surface:noous:zwlr_layer_surface_v1", ""),
    "zwlr_layer_surface_v1": (
        "set_size:uu set_anchor:u set_exclusive_zone:i set_margin:iiii"
        " set_keyboard_interactivity:u get_popup:o ack_configure:u destroy",
        "configure:uuu closed",
    ),
    "zwp_virtual_keyboard_manager_v1": ("create_virtual_keyboard:on:zwp_virtual_keyboard_v1", ""),
    "zwp_virtual_keyboard_v1": ("keymap:uhu key:uuu modifiers:uuuu destroy", ""),
    "zwp_input_method_manager_v2": ("get_input_method:on:zwp_input_method_v2", ""),
    "zwp_input_method_v2": (
        "commit_string:s set_preedit_string:sii delete_surrounding_text:uu commit:u"
        " get_input_popup_surface:no grab_keyboard:n:zwp_input_method_keyboard_grab_v2 destroy",
        "",
    ),
    "zwp_input_method_keyboard_grab_v2": ("release", "keymap:uhu key:uuuu"),
    "zwlr_virtual_pointer_manager_v1": ("create_virtual_pointer:on:zwlr_virtual_pointer_v1", ""),
    "zwlr_virtual_pointer_v1": (
        "motion:uff motion_absolute:uuuuu button:uuu axis:uuf frame axis_source:u axis_stop:uu"
        " axis_discrete:uufi",
        "",
    ),
    "zwlr_screencopy_manager_v1": ("capture_output:nio:zwlr_screencopy_frame_v1", ""),
    "zwlr_screencopy_frame_v1": ("copy:o destroy", "buffer:uuuu flags:u ready:uuu failed"),
    "ext_output_image_capture_source_manager_v1": (
        "create_source:no:ext_image_capture_source_v1",
        "",
    ),
    "ext_image_capture_source_v1": ("destroy", ""),
    "ext_image_copy_capture_manager_v1": (
        "create_session:nou:ext_image_copy_capture_session_v1",
        "",
    ),
    "ext_image_copy_capture_session_v1": (
        "create_frame:n:ext_image_copy_capture_frame_v1 destroy",
        "buffer_size:uu shm_format:u dmabuf_device:a dmabuf_format:ua done stopped",
    ),
    "ext_image_copy_capture_frame_v1": (
        "destroy attach_buffer:o damage_buffer:iiii capture",
        "transform:u damage:iiii presentation_time:uuu ready failed:u",
    ),
    "zwlr_foreign_toplevel_manager_v1": ("", "toplevel:n:zwlr_foreign_toplevel_handle_v1 finished"),
    "zwlr_foreign_toplevel_handle_v1": (
        "set_maximized unset_maximized set_minimized unset_minimized activate:o close"
        " set_rectangle:oiiii destroy set_fullscreen:o unset_fullscreen",
        "title:s app_id:s output_enter:o output_leave:o state:a done closed",
    ),
    "ext_idle_notifier_v1": (
        "destroy get_idle_notification:nuo:ext_idle_notification_v1"
        " get_input_idle_notification:nuo:ext_idle_notification_v1",
        "",
    ),
    "ext_idle_notification_v1": ("destroy", "idled resumed"),
    "org_kde_kwin_idle": ("get_idle_timeout:nou:org_kde_kwin_idle_timeout", ""),
    "org_kde_kwin_idle_timeout": ("release", "idled resumed"),
    "org_kde_kwin_fake_input": (
        "authenticate:ss pointer_motion:ff button:uu axis:uf touch_down touch_motion touch_up"
        " touch_cancel touch_frame pointer_motion_absolute:ff keyboard_key:uu",
        "",
    ),
    "org_kde_kwin_keystate": ("fetchStates", "stateChanged:uu"),
    # Where KDE's output protocols mirror those of wlroots, their events go by the same names.
    "kde_output_device_registry_v2": ("", "finished head:n:kde_output_device_v2"),
    "kde_output_device_v2": (
        "",
        "geometry:iiiiissi current_mode:o mode:n:kde_output_device_mode_v2 done scale:f edid"
        f" enabled:i {'unused ' * 7} name:s {'unused ' * 21} finished",
    ),
    "kde_output_device_mode_v2": ("", "size:ii refresh:i preferred finished"),
    "kde_output_management_v2": ("create_configuration:n:kde_output_configuration_v2", ""),
    "kde_output_configuration_v2": (
        "enable:oi mode:oo transform:oi position:oii scale:of apply destroy"
        f" {'unused ' * 4} set_priority:ou",
        "succeeded failed",
    ),
    "kde_output_order_v1": ("", "output:s done"),
    **{
        name.replace("{}", prefix): (requests.replace("{}", prefix), events.replace("{}", prefix))
        for name, (requests, events) in _DATA_CONTROL.items()
        for prefix in ("ext", "zwlr")
    },
}


class Message(NamedTuple):
    opcode: int
    name: str
    signature: str = ""
    makes: str = ""


class Interface(NamedTuple):
    requests: dict[str, Message]
    events: list[Message]


@functools.cache
def interface(name: str) -> Interface:
    requests, events = (
        [Message(opcode, *entry.split(":")) for opcode, entry in enumerate(listed.split())]
        for listed in _MESSAGES[name]
    )
    return Interface({request.name: request for request in requests}, events)
