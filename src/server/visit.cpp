#include "server/visit.h"

#include <algorithm>

#include "api/scene_state.h"
#include "base/abandoned.h"
#include "base/fail.h"
#include "server/exports.h"
#include "server/scene_panel.h"

namespace scanlight::server {
namespace {

/// Longer than the gaps in a movement.
constexpr double kRestS = 0.12;
/// A scene's other users do not say when they change it.
constexpr double kPollS = 0.03;
constexpr double kDescribeEveryS = 0.2;
/// A first picture that lacks pages is held back this long, as the next may be whole.
constexpr double kFirstPatienceS = 0.05;

bool changes_by_itself(const Scene& scene) {
  return std::ranges::any_of(scene.objects(), [](const Object& o) { return o.asset().state().live != nullptr; });
}

/// Renders, but gives up if the flag is set meanwhile.
void unless(const std::atomic<bool>& abandon, const Scene& scene, const std::function<void()>& render) {
  const std::scoped_lock lock(*scene.state().mutex);
  const std::unique_ptr<Renderer, decltype([](Renderer* r) { r->watch(nullptr); })> renderer(&scene.state().renderer());
  renderer->watch(&abandon);
  try {
    render();
  } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): there is then no picture.
  }
}

}  // namespace

void Visit::look(const View& view, double now) {
  view_ = view;
  start_again(now);
}

void Visit::start_again(double now) {
  need_ = Need::quick;
  changed_at_ = due_at_ = now;
}

double Visit::next_turn(double now) const {
  return need_ == Need::nothing || !view_ ? now + kPollS : min(due_at_, now + kPollS);
}

Visit::Result Visit::take_turn(std::span<const Json> requests, const std::optional<Quality>& quality, double now) {
  Result result;
  if (!described_revision_) result.messages.push_back(greeting(scene_));
  for (const Json& request : requests) {
    const std::uint64_t id = request.value("id", std::uint64_t{0});
    try {
      Message reply = answer(request, now);
      reply.head["type"] = "reply", reply.head["id"] = id;
      result.messages.push_back(std::move(reply));
    } catch (const std::exception&) {
      result.messages.push_back(failure_message(id));
    }
  }

  const std::uint64_t revision = scene_.revision();
  if (std::exchange(drawn_revision_, revision) != revision) start_again(now);
  if (described_revision_ != revision &&
      (!described_revision_ || !requests.empty() || now > described_at_ + kDescribeEveryS)) {
    // First, so that a page which has the answer to an edit has its effect too.
    result.messages.insert(result.messages.begin() + (described_revision_ ? 0 : 1), description(scene_));
    described_revision_ = revision, described_at_ = now;
  }
  if (!quality || need_ == Need::nothing || now < due_at_) return result;
  try {
    draw(*quality, now, result);
  } catch (const std::exception&) {
    result.messages.push_back(failure_message(0));
    result.picture.reset();
    need_ = Need::nothing;
  }
  return result;
}

void Visit::draw(Quality quality, double now, Result& result) {
  if (!view_) return;
  const bool quick = need_ == Need::quick;
  result.remarks = {{"view", view_->id}};
  if (lidar_) lidar_->update(scene_, quick), result.remarks["returns"] = lidar_->returns().size();
  if (const auto drop_m = view_->eye_height_m > 0 ? drop_to_ground_m(scene_, *view_) : std::nullopt)
    result.remarks["drop"] = *drop_m;
  if (quick) {
    // After an edit, bounce light may take seconds to work out, which only a finished picture can afford.
    quality.bounces = lit_revision_ == drawn_revision_ && view_->clock_s == 0;
    result.picture.emplace(scene_, *view_, quality, false, returns());
  } else {
    unless(outdated_, scene_, [&] { result.picture.emplace(scene_, *view_, std::nullopt, false, returns()); });
  }
  if (!result.picture) return;
  const Frame& frame = result.picture->frame();
  result.finished = !quick;
  if (!quick && view_->mode == Mode::color) lit_revision_ = drawn_revision_;

  // Drawing again at once would take the cores from the reading, or from a scene's other users.
  const double again_at = now + max(2e-3 * frame.milliseconds, period_);
  if (frame.pages_pending > 0) {
    due_at_ = again_at;
    if (!first_drawn_at_) first_drawn_at_ = now;
    if (now < *first_drawn_at_ + kFirstPatienceS) result.picture.reset();
    return;
  }
  first_drawn_at_ = -kFirstPatienceS;
  const bool live = changes_by_itself(scene_);
  need_ = quick || live ? Need::finished : Need::nothing;
  due_at_ = quick ? changed_at_ + kRestS : again_at;
}

Message Visit::answer(const Json& request, double now) {
  const std::string type = request["type"];
  if (type == "edit") return edit(scene_, request), Message{};
  if (type == "home") return home(scene_, request);
  if (type == "lidar") {
    lidar_ = request.contains("position") ? std::optional(PlacedLidar(scene_, request.at("name"), request["position"]))
                                          : std::nullopt;
    return start_again(now), Message{};
  }
  if (type == "pick") {
    const std::optional<Hit> hit = pick(scene_, View::from(request.at("view")), request.at("place"));
    return {{{"hit", hit ? Json{{"position", hit->position_m}, {"label", hit->label}} : Json()}}};
  }
  if (type == "screenshot") {
    const Picture picture(scene_, View::from(request.at("view")), {}, true, returns());
    Message reply;
    reply.append(io::encode_png(picture.pixels()));
    return reply;
  }
  if (type == "sceneFile")
    return {{}, scene_file_for(scene_, View::from(request.at("view")), lidar_ ? &lidar_->lidar() : nullptr)};
  if (type == "command") return {{{"command", render_command(scene_, View::from(request.at("view"))).value_or("")}}};
  fail_usage("there is no message of the type {:?}.", type);
}

}  // namespace scanlight::server
