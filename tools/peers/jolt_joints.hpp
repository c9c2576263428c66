// physsim's joints as Jolt's constraints. Body `b` is Jolt's first, and `a` its second.
#pragma once

#include "jolt_shapes.hpp"

#include <Jolt/Physics/Body/Body.h>
#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

class JointMaker {
  public:
    JointMaker(const phys_adapter_joint &joint, JPH::Body &first, JPH::Body &second)
        : j(joint), one(joint.frame_b, first), two(joint.frame_a, second) {}

    JPH::TwoBodyConstraint *make() const {
        if (j.motor.enabled && j.spring.enabled) {
            throw Lack{"a motor and a spring on one joint"};
        }
        switch (j.type) {
        case PHYS_JOINT_FIXED: return fixed();
        case PHYS_JOINT_BALL: return ball();
        case PHYS_JOINT_HINGE: return hinge();
        case PHYS_JOINT_SLIDER: return slider();
        default: return distance();
        }
    }

  private:
    struct End {
        JPH::Body &body;
        JPH::Vec3 point, x, y; // From its centre of mass, in its frame.

        End(phys_pose frame, JPH::Body &on)
            : body(on), point(to(frame.position) - on.GetShape()->GetCenterOfMass()),
              x(to(frame.rotation).RotateAxisX()), y(to(frame.rotation).RotateAxisY()) {}
    };

    const phys_adapter_joint &j;
    End one, two;

    template <class Constraint, class Settings> Constraint *create(Settings &settings) const {
        settings.mSpace = JPH::EConstraintSpace::LocalToBodyCOM;
        return static_cast<Constraint *>(settings.Create(one.body, two.body));
    }

    JPH::SpringSettings spring() const {
        return {JPH::ESpringMode::FrequencyAndDamping, j.spring.hz, j.spring.damping};
    }

    JPH::MotorSettings motor() const {
        JPH::MotorSettings settings;
        if (j.motor.enabled) {
            settings.SetForceLimit(j.motor.max_force);
            settings.SetTorqueLimit(j.motor.max_force);
        } else if (j.spring.enabled) {
            settings.mSpringSettings = spring();
        }
        return settings;
    }

    JPH::EMotorState drive() const {
        return j.motor.enabled    ? JPH::EMotorState::Velocity
               : j.spring.enabled ? JPH::EMotorState::Position
                                  : JPH::EMotorState::Off;
    }

    void limit(float &low, float &high, bool angular) const {
        if (!j.limits.enabled) {
            return;
        }
        if (j.limits.min > 0 || j.limits.max < 0) {
            throw Lack{"limits that exclude zero"};
        }
        if (angular && std::max(-j.limits.min, j.limits.max) > PI) {
            throw Lack{"limits past half a turn"};
        }
        low = j.limits.min;
        high = j.limits.max;
    }

    JPH::TwoBodyConstraint *fixed() const {
        if (j.spring.enabled) {
            throw Lack{"a spring on a fixed joint"};
        }
        JPH::FixedConstraintSettings s;
        s.mPoint1 = one.point, s.mAxisX1 = one.x, s.mAxisY1 = one.y;
        s.mPoint2 = two.point, s.mAxisX2 = two.x, s.mAxisY2 = two.y;
        return create<JPH::FixedConstraint>(s);
    }

    JPH::TwoBodyConstraint *ball() const {
        if (!j.limits.enabled && j.cone < 0 && drive() == JPH::EMotorState::Off) {
            JPH::PointConstraintSettings s;
            s.mPoint1 = one.point, s.mPoint2 = two.point;
            return create<JPH::PointConstraint>(s);
        }
        JPH::SwingTwistConstraintSettings s;
        s.mPosition1 = one.point, s.mTwistAxis1 = one.x, s.mPlaneAxis1 = one.y;
        s.mPosition2 = two.point, s.mTwistAxis2 = two.x, s.mPlaneAxis2 = two.y;
        s.mNormalHalfConeAngle = s.mPlaneHalfConeAngle = j.cone < 0 ? PI : j.cone;
        s.mTwistMinAngle = -PI, s.mTwistMaxAngle = PI;
        limit(s.mTwistMinAngle, s.mTwistMaxAngle, true);
        s.mSwingMotorSettings = s.mTwistMotorSettings = motor();
        auto *made = create<JPH::SwingTwistConstraint>(s);
        made->SetTwistMotorState(drive());
        made->SetSwingMotorState(j.spring.enabled ? drive() : JPH::EMotorState::Off);
        made->SetTargetAngularVelocityCS({j.motor.speed, 0, 0});
        return made;
    }

    JPH::TwoBodyConstraint *hinge() const {
        JPH::HingeConstraintSettings s;
        s.mPoint1 = one.point, s.mHingeAxis1 = one.x, s.mNormalAxis1 = one.y;
        s.mPoint2 = two.point, s.mHingeAxis2 = two.x, s.mNormalAxis2 = two.y;
        limit(s.mLimitsMin, s.mLimitsMax, true);
        s.mMotorSettings = motor();
        auto *made = create<JPH::HingeConstraint>(s);
        made->SetMotorState(drive());
        made->SetTargetAngularVelocity(j.motor.speed);
        return made;
    }

    JPH::TwoBodyConstraint *slider() const {
        JPH::SliderConstraintSettings s;
        s.mPoint1 = one.point, s.mSliderAxis1 = one.x, s.mNormalAxis1 = one.y;
        s.mPoint2 = two.point, s.mSliderAxis2 = two.x, s.mNormalAxis2 = two.y;
        limit(s.mLimitsMin, s.mLimitsMax, false);
        s.mMotorSettings = motor();
        auto *made = create<JPH::SliderConstraint>(s);
        made->SetMotorState(drive());
        made->SetTargetVelocity(j.motor.speed);
        return made;
    }

    JPH::TwoBodyConstraint *distance() const {
        if (j.motor.enabled || (j.spring.enabled && j.limits.enabled)) {
            throw Lack{"a distance joint with a motor, or with both a spring and limits"};
        }
        JPH::DistanceConstraintSettings s;
        s.mPoint1 = one.point, s.mPoint2 = two.point;
        s.mMinDistance = j.limits.enabled ? j.limits.min : j.length;
        s.mMaxDistance = j.limits.enabled ? j.limits.max : j.length;
        if (j.spring.enabled) {
            s.mLimitsSpringSettings = spring();
        }
        return create<JPH::DistanceConstraint>(s);
    }
};

// The last step's linear impulse on the second body.
inline JPH::Vec3 joint_impulse(const JPH::TwoBodyConstraint &c) {
    using Kind = JPH::EConstraintSubType;
    auto frame_one = [&] {
        return c.GetBody1()->GetCenterOfMassTransform() * c.GetConstraintToBody1Matrix();
    };
    switch (c.GetSubType()) {
    case Kind::Fixed: return static_cast<const JPH::FixedConstraint &>(c).GetTotalLambdaPosition();
    case Kind::Point: return static_cast<const JPH::PointConstraint &>(c).GetTotalLambdaPosition();
    case Kind::Hinge: return static_cast<const JPH::HingeConstraint &>(c).GetTotalLambdaPosition();
    case Kind::SwingTwist:
        return static_cast<const JPH::SwingTwistConstraint &>(c).GetTotalLambdaPosition();
    case Kind::Slider: {
        const auto &slider = static_cast<const JPH::SliderConstraint &>(c);
        JPH::Vector<2> across = slider.GetTotalLambdaPosition();
        float along = slider.GetTotalLambdaPositionLimits() + slider.GetTotalLambdaMotor();
        return frame_one().Multiply3x3(JPH::Vec3(along, across[0], across[1]));
    }
    default: {
        JPH::Mat44 frame_two =
            c.GetBody2()->GetCenterOfMassTransform() * c.GetConstraintToBody2Matrix();
        JPH::Vec3 span = frame_two.GetTranslation() - frame_one().GetTranslation();
        return span.NormalizedOr(JPH::Vec3::sAxisY()) *
               static_cast<const JPH::DistanceConstraint &>(c).GetTotalLambdaPosition();
    }
    }
}
